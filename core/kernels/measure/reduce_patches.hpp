#pragma once

#include <algorithm>

#include "core/kernels/launch.hpp"
#include "core/kernels/measure/fold.hpp"
#include "core/kernels/measure/measurement.hpp"
#include "core/kernels/measure/patch_walk.hpp"
#include "core/kernels/measure/reduce_blocks.hpp"
#include "core/kernels/measure/reduce_octets.hpp"

namespace voxspan {
namespace detail {

/// Each thread keeps the sums of its last two pieces in registers, and adds them atomically to one
/// of several copies of the table: one piece often holds nearly all voxels.
template <class Sums, class Add>
struct StripKernel {
  /// Longer strips take fewer atomics, and leave fewer threads.
  static constexpr int strip_rows = 64;

  Spans spans;
  Add add;
  Sums* tables;
  Index pieces;
  Index copies;
  Lanes lanes;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    constexpr Id none = ~Id{0};
    const Word lane = lanes.bits_of(thread);
    Sums* const table = tables + (thread & (copies - 1)) * pieces;
    Sums newer;
    Sums older;
    Id newer_piece = none;
    Id older_piece = none;
    Strips{strip_rows}.walk(spans.grid, lanes.strip_of(thread), [&](const Place& place) {
      add_patches(spans, place, lane, add, [&](Id piece) -> Sums& {
        if (piece != newer_piece) {
          if (piece != older_piece) {
            if (older_piece != none) table[older_piece].fold(older, Atomically<false>{});
            older = Sums{};
          }
          const Sums next = older;
          older = newer;
          newer = next;
          older_piece = newer_piece;
          newer_piece = piece;
        }
        return newer;
      });
    });
    if (older_piece != none) table[older_piece].fold(older, Atomically<true>{});
    if (newer_piece != none) table[newer_piece].fold(newer, Atomically<true>{});
  }
};

template <class Sums>
struct ClearKernel {
  Sums* tables;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { tables[i] = Sums{}; }
};

template <class Sums>
struct FoldCopiesKernel {
  Sums* tables;
  Index pieces;
  Index copies;

  KOKKOS_INLINE_FUNCTION void operator()(Index piece) const {
    Sums total = tables[piece];
    for (Index copy = 1; copy < copies; ++copy) {
      total.fold(tables[copy * pieces + piece], Plainly{});
    }
    tables[piece] = total;
  }
};

/// A thread keeps two pieces, so words that hold more are shared among four. The spans in the
/// middle of the slab stand for all.
inline Lanes lanes_for(const Slab& slab) {
  const Index spans = slab.piece.size();
  const Index sampled = std::min<Index>(spans, 4096);
  Buffer<Id> pieces = download(slab.piece.data() + (spans - sampled) / 2, sampled);
  const Index changes = std::unique(pieces.begin(), pieces.end()) - pieces.begin();
  return {changes * spans > sampled * slab.grid.words() ? 2 : 0};
}

template <class Sums, class Add>
Bytes reduce_on_threads(const char* label, const Slab& slab, const Add& add) {
  // The copies together stay in the GPU's second cache.
  constexpr std::size_t cached_bytes = std::size_t{24} << 20U;
  constexpr Index most_copies = 32;
  Index copies = most_copies;
  while (copies > 1 && bytes_of<Sums>(copies * slab.pieces) > cached_bytes) copies /= 2;
  const Lanes lanes = lanes_for(slab);

  using Kernel = StripKernel<Sums, Add>;
  const DeviceArray<Sums> tables(copies * slab.pieces);
  for_each("voxspan::measure::clear", tables.size(), ClearKernel<Sums>{tables.data()});
  for_each(label, lanes.threads_for(Strips{Kernel::strip_rows}.count(slab.grid)),
           Kernel{slab.spans(), add, tables.data(), slab.pieces, copies, lanes});
  if (copies > 1) {
    for_each("voxspan::measure::fold_copies", slab.pieces,
             FoldCopiesKernel<Sums>{tables.data(), slab.pieces, copies});
  }
  return download_bytes(tables.data(), slab.pieces);
}

}  // namespace detail

/// Calls add(a piece's sums, patch) for every patch, and returns the sums of all pieces.
template <class Sums, class Add>
Bytes reduce_patches(const char* label, const Slab& slab, const Add& add) {
  if (slab.pieces == 0) return {};
  if constexpr (on_host) {
    if (work_in_blocks()) {
      return reduce_blocks<Sums>(label, slab, PatchWalk<Add>{slab.spans(), add});
    }
  }
  return detail::reduce_on_threads<Sums>(label, slab, add);
}

/// The same for an `Add` that reduce_octets takes.
template <class Sums, class Add>
Bytes reduce_terms(const char* label, const Slab& slab, const Add& add) {
  auto records = work_in_blocks() ? reduce_octets<Sums>(label, slab, add) : std::nullopt;
  return records ? std::move(*records) : reduce_patches<Sums>(label, slab, add);
}

}  // namespace voxspan
