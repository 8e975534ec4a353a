#include "io/input/array/box.hpp"

namespace voxspan::io {

Extents extents_of(std::span<const Index> lengths) {
  Extents extents = all_ones;
  std::copy_n(lengths.begin(), std::min(lengths.size(), max_rank), extents.begin());
  return extents;
}

Index product(const Extents& lengths, Index factor) {
  for (const Index length : lengths) {
    if (__builtin_mul_overflow(factor, length, &factor)) return INT64_MAX;
  }
  return factor;
}

Extents dense_strides(const Extents& lengths, Index width) {
  Extents strides{};
  strides.back() = width;
  for (std::size_t axis = max_rank - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * lengths[axis];
  }
  return strides;
}

Box intersection(const Box& first, const Box& second) {
  Box both;
  for (std::size_t axis = 0; axis < max_rank; ++axis) {
    both.begin[axis] = std::max(first.begin[axis], second.begin[axis]);
    both.size[axis] =
        std::min(first.begin[axis] + first.size[axis], second.begin[axis] + second.size[axis]) -
        both.begin[axis];
  }
  return both;
}

View View::of(const Box& part, const Box& whole) const {
  Index offset = 0;
  for (std::size_t axis = 0; axis < max_rank; ++axis) {
    offset += (part.begin[axis] - whole.begin[axis]) * strides[axis];
  }
  return {data + offset, strides};
}

bool View::is_dense(const Extents& size, Index width) const {
  for (std::size_t axis = max_rank; axis-- > 0;) {
    if (size[axis] > 1 && strides[axis] != width) return false;
    width *= size[axis];
  }
  return true;
}

}  // namespace voxspan::io
