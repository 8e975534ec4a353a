#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace voxspan {

using Index = std::int64_t;

/// One value for each axis, in the order z, y, x.
template <class T>
using PerAxis = std::array<T, 3>;

inline constexpr PerAxis<char> axis_letters{'z', 'y', 'x'};

/// The half-open interval [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  friend constexpr bool operator==(const Range&, const Range&) = default;
};

struct Shape {
  Index z = 0;
  Index y = 0;
  Index x = 0;

  [[nodiscard]] constexpr Index rows() const { return z * y; }
  [[nodiscard]] constexpr Index plane_voxels() const { return y * x; }
  [[nodiscard]] constexpr Index voxels() const { return z * y * x; }
  [[nodiscard]] constexpr PerAxis<Index> lengths() const { return {z, y, x}; }
  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

/// Share number `part` when [0, total) is cut into `parts` nearly equal ranges.
constexpr Range even_share(Index total, Index parts, Index part) {
  const Index size = total / parts;
  const Index longer = total % parts;
  const Index begin = part * size + (part < longer ? part : longer);
  return {begin, begin + size + (part < longer ? 1 : 0)};
}

/// The first of `range` for which `holds`, as it must for all later ones. Its end if there is none.
template <class Predicate>
constexpr Index first_where(Range range, const Predicate& holds) {
  while (!range.empty()) {
    const Index middle = range.begin + range.size() / 2;
    if (holds(middle)) {
      range.end = middle;
    } else {
      range.begin = middle + 1;
    }
  }
  return range.begin;
}

/// Coordinates are 32-bit in the kernels, with room to unwrap periodic axes.
inline constexpr Index max_axis_length = Index{1} << 24;
/// A slab holds at least one plane, and numbers its spans in 32 bits.
inline constexpr Index max_slab_voxels = Index{1} << 31;
/// Bound on voxels times the longest axis, so that sums of coordinates fit 64 bits.
inline constexpr Index max_coordinate_sum = Index{1} << 62;

/// The first of these limits that a shape breaks, in words.
std::optional<std::string> broken_limit(const Shape& shape);

}  // namespace voxspan
