#include <algorithm>
#include <cmath>

#include "io/synthetic/patterns.hpp"
#include "io/synthetic/random_bits.hpp"

namespace voxspan::io::synthetic {
namespace {

// A sphere sits near each site of a face-centred cubic lattice, whose sites are 22.6 voxels apart.
// It stays within `reach` of its site, so that no two touch, even at a corner.
constexpr Index pitch = 16;
constexpr double reach = 10.3;
constexpr double smallest_radius = 7;

/// Takes 16 bits as a number in [0, 1).
double next_fraction(std::uint64_t& bits) {
  const double fraction = static_cast<double>(bits & 0xFFFFU) / 0x10000;
  bits >>= 16U;
  return fraction;
}

/// `offset` leads from the sphere's site to the row's first voxel.
void paint_chord(std::uint64_t bits, const PerAxis<Index>& offset, std::uint8_t* row, Index width) {
  const double radius = smallest_radius + (reach - smallest_radius) * next_fraction(bits);
  const double play = (reach - radius) / std::sqrt(3.0);
  PerAxis<double> from_centre{};
  for (std::size_t axis = 0; axis < from_centre.size(); ++axis) {
    from_centre[axis] = static_cast<double>(offset[axis]) + play * (2 * next_fraction(bits) - 1);
  }
  const auto [z, y, x] = from_centre;
  const double square = radius * radius - z * z - y * y;
  if (square < 0) return;
  const Index begin = std::max<Index>(0, static_cast<Index>(std::ceil(-x - std::sqrt(square))));
  const Index end = std::min(width, static_cast<Index>(std::floor(-x + std::sqrt(square))) + 1);
  if (begin < end) std::fill(row + begin, row + end, std::uint8_t{1});
}

}  // namespace

void paint_spheres(const Canvas& canvas) {
  paint_empty(canvas);
  const Index width = canvas.shape.x;
  canvas.for_each_row([&](Index z, Index y, std::uint8_t* row) {
    for (const Index i : {z / pitch, z / pitch + 1}) {
      for (const Index j : {y / pitch, y / pitch + 1}) {
        const Index dz = z - i * pitch;
        const Index dy = y - j * pitch;
        if (static_cast<double>(dz * dz + dy * dy) > reach * reach) continue;
        const std::uint64_t seed = line_seed(canvas.seed, i, j);
        for (Index k = (i + j) % 2; (k - 1) * pitch < width; k += 2) {
          paint_chord(random_bits(seed, k), {dz, dy, -k * pitch}, row, width);
        }
      }
    }
  });
}

}  // namespace voxspan::io::synthetic
