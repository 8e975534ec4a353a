#include <algorithm>

#include "io/synthetic/patterns.hpp"

namespace voxspan::io::synthetic {
namespace {

/// A square spiral in z and x: every other ring round the centre, each cut open below its first
/// corner and led into the next. The innermost ring may be too thin to turn in, and is then an L.
class Sheet {
 public:
  explicit Sheet(const Shape& shape)
      : depth_(shape.z),
        width_(shape.x),
        last_ring_((std::min(depth_, width_) - 1) / 4 * 2),
        thin_(std::min(depth_, width_) - 2 * last_ring_ <= 2) {}

  void paint_row(Index z, std::uint8_t* row) const {
    const Index ring = std::min(z, depth_ - 1 - z);
    std::fill_n(row, width_, static_cast<std::uint8_t>(ring % 2 == 0));
    for (Index x = 0; x < ring && 2 * x < width_; ++x) {
      row[x] = row[width_ - 1 - x] = static_cast<std::uint8_t>(x % 2 == 0);
    }
    if (z % 2 == 1 && z - 1 <= (thin_ ? last_ring_ - 2 : last_ring_)) row[z - 1] = 0;
    if (z % 2 == 0 && z > 0 && z <= last_ring_) row[z - 1] = 1;
    if (thin_ && z > last_ring_ && z < depth_ - last_ring_) {
      std::fill(row + last_ring_, row + width_ - 1 - last_ring_, std::uint8_t{0});
    }
  }

  [[nodiscard]] Index inner_end_z() const {
    return thin_ ? depth_ - 1 - last_ring_ : last_ring_ + 2;
  }
  [[nodiscard]] Index inner_end_x() const { return thin_ ? width_ - 1 - last_ring_ : last_ring_; }

 private:
  Index depth_;
  Index width_;
  Index last_ring_;
  bool thin_;
};

}  // namespace

/// A sheet at every even y, each joined to the next at its inner and its outer end in turn.
void paint_spiral(const Canvas& canvas) {
  paint_empty(canvas);
  const Sheet sheet(canvas.shape);
  canvas.for_each_row([&](Index z, Index y, std::uint8_t* row) {
    if (y % 2 == 0) sheet.paint_row(z, row);
    if (y % 4 == 1 && z == sheet.inner_end_z()) row[sheet.inner_end_x()] = 1;
    if (y % 4 == 3 && z == 0) row[0] = 1;
  });
}

}  // namespace voxspan::io::synthetic
