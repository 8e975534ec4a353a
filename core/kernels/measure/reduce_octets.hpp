#pragma once

#include <optional>

#include "core/base/bytes.hpp"
#include "core/kernels/slab.hpp"

namespace voxspan {

/// As in noise. Then little is gained by gathering a piece's patches before its record.
inline bool has_tiny_pieces(const Slab& slab) {
  constexpr Index spans_of_a_tiny_piece = 32;
  return slab.piece.size() < spans_of_a_tiny_piece * slab.pieces;
}

/// What reduce_patches returns, from eight patches at once. Nothing if the CPU or the slab does not
/// suit. `Add` has `terms` and `add` (see Terms), and is instantiated in reduce_octets.cpp.
template <class Sums, class Add>
std::optional<Bytes> reduce_octets(const char* label, const Slab& slab, const Add& add);

}  // namespace voxspan
