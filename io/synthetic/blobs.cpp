#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "io/synthetic/patterns.hpp"
#include "io/synthetic/random_bits.hpp"

namespace voxspan::io::synthetic {
namespace {

/// Small integers give the same voxels on every machine, and many to a vector instruction.
using Level = std::int16_t;

/// Goes from `from` to `to` as `weight` goes from 0 to 2^15.
Level blend(Level from, Level to, Level weight) {
  const auto twice = static_cast<Level>(2 * (to - from));
  return static_cast<Level>(from + (twice * weight >> 16));
}

/// Random levels below 2^`bits` on a cubic lattice, interpolated smoothly in between.
template <Index pitch, unsigned bits>
class Octave {
 public:
  Octave(std::uint64_t seed, Index width)
      : seed_(seed), near_(divide_up(width, pitch) * pitch), far_(near_.size()) {}

  void add_row(Index z, Index y, std::vector<Level>& row) {
    const Index cell = y / pitch;
    if (z != z_ || cell != cell_) {
      if (z == z_ && cell == cell_ + 1) {
        std::swap(near_, far_);
      } else {
        interpolate_line(z, cell, near_);
      }
      interpolate_line(z, cell + 1, far_);
      z_ = z;
      cell_ = cell;
    }
    const Level weight = weights[y % pitch];
    for (std::size_t x = 0; x < row.size(); ++x) {
      row[x] = static_cast<Level>(row[x] + blend(near_[x], far_[x], weight));
    }
  }

 private:
  /// 3 t^2 - 2 t^3, which leaves no crease at the lattice's planes.
  static constexpr auto weights = [] {
    std::array<Level, pitch> list{};
    for (Index i = 0; i < pitch; ++i) {
      list[i] = static_cast<Level>((i * i * (3 * pitch - 2 * i) << 15) / (pitch * pitch * pitch));
    }
    return list;
  }();

  /// The levels along x in plane `z`, on the lattice's line number `cell` in y.
  void interpolate_line(Index z, Index cell, std::vector<Level>& line) const {
    const std::uint64_t above = line_seed(seed_, z / pitch, cell);
    const std::uint64_t below = line_seed(seed_, z / pitch + 1, cell);
    const auto level_at = [&](Index site) {
      return blend(static_cast<Level>(random_bits(above, site) >> (64 - bits)),
                   static_cast<Level>(random_bits(below, site) >> (64 - bits)), weights[z % pitch]);
    };
    Level right = level_at(0);
    for (Index site = 0; site * pitch < std::ssize(line); ++site) {
      const Level left = std::exchange(right, level_at(site + 1));
      for (Index i = 0; i < pitch; ++i) line[site * pitch + i] = blend(left, right, weights[i]);
    }
  }

  std::uint64_t seed_;
  Index z_ = -1;
  Index cell_ = -1;
  std::vector<Level> near_;
  std::vector<Level> far_;
};

/// A fifth of the field lies below this: enough to percolate, and to leave many pores closed.
constexpr Level pore_level = 4660;

/// Calls paint(z, y, the field's levels, the row's voxels) for each row.
template <class Paint>
void with_field(const Canvas& canvas, const Paint& paint) {
  // The pitches have no common factor, which hides the lattices.
  Octave<19, 13> coarse(random_bits(canvas.seed, 0), canvas.shape.x);
  Octave<8, 12> fine(random_bits(canvas.seed, 1), canvas.shape.x);
  std::vector<Level> levels(canvas.shape.x);
  canvas.for_each_row([&](Index z, Index y, std::uint8_t* row) {
    std::ranges::fill(levels, Level{0});
    coarse.add_row(z, y, levels);
    fine.add_row(z, y, levels);
    paint(z, y, levels.data(), row);
  });
}

}  // namespace

void paint_blobs(const Canvas& canvas) {
  with_field(canvas,
             [width = canvas.shape.x](Index, Index, const Level* levels, std::uint8_t* row) {
               for (Index x = 0; x < width; ++x) row[x] = levels[x] < pore_level ? 1 : 0;
             });
}

void paint_scan(const Canvas& canvas) {
  constexpr int middle_grey = 120;
  static constexpr int contrast = 60;
  constexpr int levels_per_grey = 4;  // Blurs an edge over about two voxels.
  const std::uint64_t seed = random_bits(canvas.seed, 2);
  with_field(canvas, [seed, width = canvas.shape.x](Index z, Index y, const Level* levels,
                                                    std::uint8_t* row) {
    fill_with_random_bytes(line_seed(seed, z, y), row, width);
    for (Index x = 0; x < width; ++x) {
      const int grain = (row[x] & 15) - (row[x] >> 4);
      const int solid = std::clamp((levels[x] - pore_level) / levels_per_grey, -contrast, contrast);
      row[x] = static_cast<std::uint8_t>(middle_grey + solid + grain);
    }
  });
}

}  // namespace voxspan::io::synthetic
