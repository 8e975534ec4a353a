#pragma once

#include <memory>
#include <vector>

#include "core/kernels/blocks.hpp"
#include "core/kernels/measure/fold.hpp"
#include "core/kernels/slab.hpp"

namespace voxspan {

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

/// Calls walk(a block's words, sums_of) on each CPU thread, and returns the sums of all pieces.
/// sums_of(piece) leads straight to the record of a piece that begins in the block.
template <class Sums, class Walk>
Bytes reduce_blocks(const char* label, const Slab& slab, const Walk& walk) {
  Bytes records(bytes_of<Sums>(slab.pieces));
  auto* const table = reinterpret_cast<Sums*>(records.data());
  std::vector<ForeignSums<Sums>> foreign(slab.blocks.size());
  for_each_block(label, std::ssize(slab.blocks), [&](Index b) {
    const Block block = slab.blocks[static_cast<std::size_t>(b)];
    ForeignSums<Sums> others;
    with_bit_instructions([&] {
      std::uninitialized_fill(table + block.pieces.begin, table + block.pieces.end, Sums{});
      const Walk own = walk;  // So that its stores cannot alias its members.
      own(block.words,
          [&others, table, first = static_cast<Id>(block.pieces.begin),
           owned = static_cast<Id>(block.pieces.size())](Id piece) -> Sums& {
            return piece - first < owned ? table[piece] : others[piece];
          });
    });
    foreign[static_cast<std::size_t>(b)] = std::move(others);
  });
  for (const auto& others : foreign) others.fold_into(table);
  return records;
}

}  // namespace voxspan
