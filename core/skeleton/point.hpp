#pragma once

#include "core/label/slab.hpp"
#include "core/model/data_type.hpp"
#include "core/model/frame.hpp"
#include "core/skeleton/neighbourhood.hpp"
#include "core/volume/grid.hpp"

namespace voxspan::skeleton {

/// Part 2 a of the sample's border is the lower face of its box along axis a, and the next the
/// upper one. The last is the rest of a mask's border.
inline constexpr int wall = 6;
inline constexpr int border_parts = 7;

/// Fewer points are not worth a CPU's thread, and fewer chains.
inline constexpr Index fewest_points = 4096;
inline constexpr Index fewest_chains = 256;

/// A voxel of an object.
struct Point {
  Voxel at;
  /// Its neighbours in the same object.
  Around around;
  /// Its object's row of the table, plus 1.
  Index number;
  /// Of its distance.
  Index square;
  /// A bit for each part of the border that it lies on.
  std::uint8_t borders;
};

VOXSPAN_INLINE Voxel moved(const Voxel& from, int direction) {
  const Voxel step = step_of(direction);
  return {from[0] + step[0], from[1] + step[1], from[2] + step[2]};
}

VOXSPAN_INLINE Voxel offset_between(const Voxel& from, const Voxel& to) {
  return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

/// The voxel of the volume that a walk round its periodic axes has come to.
VOXSPAN_INLINE Voxel wrapped(const Shape& shape, const Voxel& at) {
  const auto along = [](int coordinate, Index length) {
    const auto period = static_cast<int>(length);
    if (coordinate >= 0 && coordinate < period) return coordinate;
    return (coordinate % period + period) % period;
  };
  return {along(at[0], shape.z), along(at[1], shape.y), along(at[2], shape.x)};
}

VOXSPAN_INLINE Index raster_index(const Shape& shape, const Voxel& unwrapped) {
  const Voxel at = wrapped(shape, unwrapped);
  return (at[0] * shape.y + at[1]) * shape.x + at[2];
}

/// No two neighbours along an axis have the same colour. It is the coordinate's parity, but the
/// last of an odd period has a third.
struct Colours {
  int length;
  bool wraps;

  static VOXSPAN_INLINE Colours along(const Domain& domain, std::size_t axis) {
    return {static_cast<int>(domain.shape.lengths()[axis]), domain.periodic[axis]};
  }

  [[nodiscard]] VOXSPAN_INLINE int count() const { return wraps && length % 2 == 1 ? 3 : 2; }

  [[nodiscard]] VOXSPAN_INLINE int at(int coordinate) const {
    return count() == 3 && coordinate == length - 1 ? 2 : coordinate % 2;
  }

  /// Every second coordinate of the result has this colour, and lies among `within`.
  [[nodiscard]] VOXSPAN_INLINE Range of(int colour, Range within) const {
    if (colour == 2) return {within.end == length ? length - 1 : within.end, within.end};
    const Index end = count() == 3 && within.end == length ? length - 1 : within.end;
    return {within.begin + (within.begin + colour) % 2, end};
  }
};

/// Of unsigned integers, for kernels that are not worth a copy for each type.
VOXSPAN_INLINE Index number_at(const Dense& numbers, Index voxel) {
  const auto as = [&](auto zero) {
    return static_cast<Index>(static_cast<const decltype(zero)*>(numbers.data)[voxel]);
  };
  if (numbers.type == DataType::uint8) return as(std::uint8_t{});
  if (numbers.type == DataType::uint16) return as(std::uint16_t{});
  return numbers.type == DataType::uint32 ? as(std::uint32_t{}) : as(std::uint64_t{});
}

}  // namespace voxspan::skeleton
