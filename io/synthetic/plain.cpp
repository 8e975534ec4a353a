#include <algorithm>

#include "io/synthetic/patterns.hpp"
#include "io/synthetic/random_bits.hpp"

namespace voxspan::io::synthetic {

void paint_solid(const Canvas& canvas) {
  std::fill_n(canvas.voxels, canvas.rows.size() * canvas.shape.x, std::uint8_t{1});
}

void paint_empty(const Canvas& canvas) {
  std::fill_n(canvas.voxels, canvas.rows.size() * canvas.shape.x, std::uint8_t{0});
}

void paint_checkerboard(const Canvas& canvas) {
  canvas.for_each_row([width = canvas.shape.x](Index z, Index y, std::uint8_t* row) {
    auto count = static_cast<std::uint8_t>(z + y);
    for (Index x = 0; x < width; ++x) row[x] = ++count & 1U;
  });
}

void paint_noise(const Canvas& canvas) {
  constexpr std::uint8_t share_of_256 = 77;
  canvas.for_each_row([&, width = canvas.shape.x](Index z, Index y, std::uint8_t* row) {
    fill_with_random_bytes(line_seed(canvas.seed, z, y), row, width);
    for (Index x = 0; x < width; ++x) row[x] = row[x] < share_of_256 ? 1 : 0;
  });
}

}  // namespace voxspan::io::synthetic
