#include "core/flow/pieces.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"

namespace voxspan::flow {
namespace reaching {

struct FlagPieces {
  Spans spans;
  Neighbourhood beside;
  const Word* marks;
  std::uint8_t* is_reached;
  std::uint8_t* is_open;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Word at_seams(Index word) const {
    const Grid& grid = spans.grid;
    const Place place = Place::of(grid, word);
    if ((beside.has_below && place.z == 0) || (beside.has_above && place.z == grid.planes - 1) ||
        (beside.wraps_y && (place.y == 0 || place.y == grid.height - 1))) {
      return all_bits;
    }
    if (!beside.wraps_x) return 0;
    const Word last = Word{place.column == grid.row_words - 1} << (grid.width - 1) % word_bits;
    return Word{place.column == 0} | last;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    if (spans.bits[word] == 0) return;
    const Word seams = at_seams(word);
    if ((marks[word] | seams) == 0) return;
    const auto set = [](std::uint8_t* flag) {
      if (load_shared(flag) == 0) store_shared(flag, std::uint8_t{1});
    };
    spans.for_each_piece(word, all_bits, [&](Id piece, Word voxels) {
      if ((voxels & marks[word]) != 0) set(is_reached + piece);
      if ((voxels & seams) != 0) set(is_open + piece);
    });
  }
};

struct SortVoxels {
  Spans spans;
  const std::uint8_t* is_reached;
  const std::uint8_t* is_open;
  Word* reached;
  Word* open;
  Word* cut_off;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    Word of_reached = 0;
    Word of_open = 0;
    spans.for_each_piece(word, all_bits, [&](Id piece, Word voxels) {
      of_reached |= voxels & all_bits_if(is_reached[piece] != 0);
      of_open |= voxels & all_bits_if(is_open[piece] != 0);
    });
    reached[word] = of_reached;
    open[word] = of_open & ~of_reached;
    cut_off[word] = spans.bits[word] & ~of_open & ~of_reached;
  }
};

}  // namespace reaching

SortedPieces sort_pieces(const Slab& slab, const Neighbourhood& beside, const Word* marks) {
  const auto is_reached = DeviceArray<std::uint8_t>::zeros(slab.pieces);
  const auto is_open = DeviceArray<std::uint8_t>::zeros(slab.pieces);
  for_each("voxspan::drainage::flag", slab.grid.words(),
           reaching::FlagPieces{slab.spans(), beside, marks, is_reached.data(), is_open.data()});
  SortedPieces sorted{BitArray(slab.grid), BitArray(slab.grid), BitArray(slab.grid)};
  for_each("voxspan::drainage::sort", slab.grid.words(),
           reaching::SortVoxels{slab.spans(), is_reached.data(), is_open.data(),
                                sorted.reached.data(), sorted.open.data(), sorted.cut_off.data()});
  return sorted;
}

}  // namespace voxspan::flow
