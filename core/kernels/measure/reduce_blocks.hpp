#pragma once

#include <memory>
#include <span>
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
///
/// If the table is small, each later block has a copy of it. Otherwise sums_of(piece) leads
/// straight to the record of a piece that begins in the block, and to a hash table for the others.
template <class Sums, class Walk>
Bytes reduce_blocks(const char* label, const Slab& slab, const Walk& walk) {
  Bytes records(bytes_of<Sums>(slab.pieces));
  auto* const table = reinterpret_cast<Sums*>(records.data());
  const std::size_t blocks = slab.blocks.size();
  const bool copied = records.size() * blocks <= slab.first.bytes();
  std::vector<std::vector<Sums>> copies(blocks);
  std::vector<ForeignSums<Sums>> foreign(blocks);
  for_each_block(label, std::ssize(slab.blocks), [&](Index b) {
    const auto index = static_cast<std::size_t>(b);
    const Block block = slab.blocks[index];
    std::uninitialized_fill(table + block.pieces.begin, table + block.pieces.end, Sums{});
    const bool has_copy = copied && b > 0;
    if (has_copy) copies[index].resize(static_cast<std::size_t>(slab.pieces));
    const Range direct = has_copy ? Range{0, slab.pieces} : block.pieces;
    ForeignSums<Sums> others;
    with_bit_instructions([&] {
      const Walk own = walk;  // So that its stores cannot alias its members.
      own(block.words, [&others, sums = has_copy ? copies[index].data() : table,
                        first = static_cast<Id>(direct.begin),
                        count = static_cast<Id>(direct.size())](Id piece) {
        if (piece - first < count) [[likely]] {
          return sums + piece;
        }
        return &others[piece];
      });
    });
    foreign[index] = std::move(others);
  });
  for (const auto& others : foreign) others.fold_into(table);
  if (!copied || blocks == 1) return records;
  for_each_block("voxspan::measure::fold_copies", std::ssize(slab.blocks), [&](Index b) {
    const Range share = even_share(slab.pieces, std::ssize(slab.blocks), b);
    for (const std::vector<Sums>& copy : std::span(copies).subspan(1)) {
      for (Index piece = share.begin; piece < share.end; ++piece) {
        table[piece].fold(copy[static_cast<std::size_t>(piece)], Plainly{});
      }
    }
  });
  return records;
}

}  // namespace voxspan
