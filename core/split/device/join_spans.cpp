// Works on the spans alone: one that abuts a span of its own new piece loses its start.

#include "core/exec/launch.hpp"
#include "core/label/label.hpp"
#include "core/split/region_slab.hpp"

namespace voxspan::split {

void join_spans(Slab& slab, const Id* new_pieces) {
  const BitArray old_starts = std::exchange(slab.starts, BitArray(slab.grid));
  const DeviceArray<Id> old_first = std::move(slab.first);
  const DeviceArray<Id> old_piece = std::move(slab.piece);
  const Spans old{slab.grid, slab.bits.data(), old_starts.data(), old_first.data(),
                  old_piece.data()};
  Word* const starts = slab.starts.data();
  for_each(
      "voxspan::split::join_spans", slab.grid.words(),
      KOKKOS_LAMBDA(Index word) {
        Word kept = old.starts[word];
        const bool begins_row =
            static_cast<std::uint32_t>(word) % static_cast<std::uint32_t>(old.grid.row_words) == 0;
        const Word follows = old.bits[word] << 1U | (begins_row ? 0 : old.bits[word - 1] >> 63U);
        for (Word left = kept & follows; left != 0; left = without_lowest_bit(left)) {
          const Id span = old.span_at(word, lowest_bit(left));
          const bool joins = new_pieces[old.piece[span]] == new_pieces[old.piece[span - 1]];
          kept ^= Word{joins} << lowest_bit(left);
        }
        starts[word] = kept;
      },
      fewest_items);
  slab.piece = DeviceArray<Id>(number_spans(slab));
  const Spans joined = slab.spans();
  for_each(
      "voxspan::split::new_pieces", slab.grid.words(),
      KOKKOS_LAMBDA(Index word) {
        Word left = joined.starts[word];
        if (left == 0) return;
        Id* to = joined.piece + joined.span_at(word, lowest_bit(left));
        for (; left != 0; left = without_lowest_bit(left)) {
          *to++ = new_pieces[old.piece[old.span_at(word, lowest_bit(left))]];
        }
      },
      fewest_items);
}

}  // namespace voxspan::split
