#pragma once

#include <span>

#include "io/input/array/box.hpp"

namespace voxspan::io {

/// Copies elements of `width` bytes between any two layouts. Source strides of 0 make it a fill.
void copy_box(const View& from, const View& to, const Extents& size, Index width);

/// Reverses the bytes of each element.
void swap_bytes(std::span<std::byte> values, Index width);

}  // namespace voxspan::io
