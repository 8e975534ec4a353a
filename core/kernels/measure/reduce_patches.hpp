#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/kernels/launch.hpp"
#include "core/kernels/measure/fold.hpp"
#include "core/kernels/measure/measurement.hpp"
#include "core/kernels/measure/patch.hpp"

namespace voxspan {
namespace detail {

/// A block's sums for the pieces that began in earlier blocks: a hash table.
template <class Sums>
class ForeignSums {
 public:
  Sums& operator[](Id piece) {
    Slot* slot = find(piece);
    return slot->piece == piece ? slot->sums : insert(piece);
  }

  void fold_into(Sums* table) const {
    for (const Slot& slot : slots_) {
      if (slot.piece != unused) table[slot.piece].fold(slot.sums, Plainly{});
    }
  }

 private:
  static constexpr Id unused = ~Id{0};

  struct Slot {
    Sums sums;
    Id piece = unused;
  };

  Slot* find(Id piece) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    std::size_t at = (piece * golden_ratio >> 32U) & last_slot_;
    while (slots_[at].piece != piece && slots_[at].piece != unused) at = (at + 1) & last_slot_;
    return &slots_[at];
  }

  __attribute__((noinline)) Sums& insert(Id piece) {
    if (2 * ++used_ > slots_.size()) {
      const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
      last_slot_ = slots_.size() - 1;
      for (const Slot& slot : old) {
        if (slot.piece != unused) *find(slot.piece) = slot;
      }
    }
    Slot* slot = find(piece);
    slot->piece = piece;
    return slot->sums;
  }

  std::size_t last_slot_ = 63;
  std::vector<Slot> slots_{last_slot_ + 1};
  std::size_t used_ = 0;
};

/// Each thread adds straight into the records of the pieces that begin in its block.
template <class Sums, class Add>
void reduce_in_blocks(const char* label, const Slab& slab, const Add& add, Sums* table) {
  std::vector<ForeignSums<Sums>> foreign(slab.blocks.size());
  for_each_block(label, std::ssize(slab.blocks), [&](Index b) {
    const Block block = slab.blocks[static_cast<std::size_t>(b)];
    ForeignSums<Sums> others;
    with_bit_instructions([&others, block, table, add, spans = slab.spans()] {
      std::uninitialized_fill(table + block.pieces.begin, table + block.pieces.end, Sums{});
      const auto first = static_cast<Id>(block.pieces.begin);
      const auto owned = static_cast<Id>(block.pieces.size());
      Place place = Place::of(spans.grid, block.words.begin);
      for (; place.word < block.words.end; place.to_next_word(spans.grid)) {
        spans.for_each_piece(place.word, all_bits, [&](Id piece, Word mask) {
          add(piece - first < owned ? table[piece] : others[piece], Patch{place, mask, piece});
        });
      }
    });
    foreign[static_cast<std::size_t>(b)] = std::move(others);
  });
  for (const auto& others : foreign) others.fold_into(table);
}

/// Each thread keeps the sums of its last two pieces in registers, and adds them atomically to one
/// of several copies of the table: one piece often holds nearly all voxels.
template <class Sums, class Add>
struct StripKernel {
  using Shares = Strips<64>;

  Spans spans;
  Add add;
  Sums* tables;
  Index pieces;
  Index copies;
  /// A strip is cut into 2^lane_shift lanes.
  int lane_shift;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    constexpr Id none = ~Id{0};
    const int lane_bits = word_bits >> lane_shift;
    const Word lane = first_bits(lane_bits) << (thread & ((1 << lane_shift) - 1)) * lane_bits;
    Sums* const table = tables + (thread & (copies - 1)) * pieces;
    Sums newer;
    Sums older;
    Id newer_piece = none;
    Id older_piece = none;
    Shares::walk(spans.grid, thread >> lane_shift, [&](const Place& place) {
      spans.for_each_piece(place.word, lane, [&](Id piece, Word mask) {
        if (piece != newer_piece) {
          if (piece != older_piece) {
            if (older_piece != none) table[older_piece].fold(older, Atomically{});
            older = Sums{};
          }
          const Sums next = older;
          older = newer;
          newer = next;
          older_piece = newer_piece;
          newer_piece = piece;
        }
        add(newer, Patch{place, mask, piece});
      });
    });
    if (older_piece != none) table[older_piece].fold(older, Atomically{});
    if (newer_piece != none) table[newer_piece].fold(newer, Atomically{});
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
    for (Index copy = 1; copy < copies; ++copy)
      total.fold(tables[copy * pieces + piece], Plainly{});
    tables[piece] = total;
  }
};

template <class Sums, class Add>
void reduce_on_threads(const char* label, const Slab& slab, const Add& add, Sums* table) {
  // The copies together stay in the GPU's second cache.
  constexpr std::size_t cached_bytes = std::size_t{24} << 20U;
  constexpr Index most_copies = 32;
  Index copies = most_copies;
  while (copies > 1 && bytes_of<Sums>(copies * slab.pieces) > cached_bytes) copies /= 2;
  const int lane_shift = getenv("LANE") ? atoi(getenv("LANE")) : 1;

  using Kernel = StripKernel<Sums, Add>;
  const DeviceArray<Sums> tables(copies * slab.pieces);
  for_each("voxspan::measure::clear", tables.size(), ClearKernel<Sums>{tables.data()});
  for_each(label, Kernel::Shares::count(slab.grid) << lane_shift,
           Kernel{slab.spans(), add, tables.data(), slab.pieces, copies, lane_shift});
  if (copies > 1) {
    for_each("voxspan::measure::fold_copies", slab.pieces,
             FoldCopiesKernel<Sums>{tables.data(), slab.pieces, copies});
  }
  copy_to_host(table, tables.data(), bytes_of<Sums>(slab.pieces));
}

}  // namespace detail

/// Calls add(a piece's sums, patch) for every patch, and returns the sums of all pieces.
template <class Sums, class Add>
Bytes reduce_patches(const char* label, const Slab& slab, const Add& add) {
  Bytes records(bytes_of<Sums>(slab.pieces));
  if (slab.pieces == 0) return records;
  auto* const table = reinterpret_cast<Sums*>(records.data());
  if constexpr (on_host) {
    if (work_in_blocks()) {
      detail::reduce_in_blocks(label, slab, add, table);
      return records;
    }
  }
  detail::reduce_on_threads(label, slab, add, table);
  return records;
}

}  // namespace voxspan
