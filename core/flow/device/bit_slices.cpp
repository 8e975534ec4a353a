#include "core/flow/bit_slices.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"

namespace voxspan::flow {
namespace slicing {

/// Where the voxels one step from those of a word lie, in any of a slab's bit arrays.
class Beside {
 public:
  VOXSPAN_INLINE Beside(const Neighbourhood& slab, const Place& place, int dz, int dy, int dx)
      : dx_(dx) {
    const Grid& grid = slab.grid;
    const int z = place.z + dz;
    int y = place.y + dy;
    if (slab.wraps_y) y = y < 0 ? grid.height - 1 : y == grid.height ? 0 : y;
    exists_ = (z >= 0 || slab.has_below) && (z < grid.planes || slab.has_above) && y >= 0 &&
              y < grid.height;
    own_ = place.word + (exists_ ? (Index{dz} * grid.height + y - place.y) * grid.row_words : 0);
    const int last = grid.row_words - 1;
    const bool at_end = place.column == (dx < 0 ? 0 : last);
    next_ = own_ + (at_end ? -dx * last : dx);
    edge_bit_ = at_end ? (grid.width - 1) % word_bits : word_bits - 1;
    carries_ = Word{!at_end || slab.wraps_x};
  }

  /// Whether the volume has that row.
  [[nodiscard]] VOXSPAN_INLINE bool exists() const { return exists_; }

  /// If so, and otherwise of no use: bit i is that of the voxel one step from voxel i, or 0 beyond
  /// the row's end.
  VOXSPAN_INLINE Word operator()(const Word* words) const {
    if (dx_ == 0) return words[own_];
    return dx_ < 0 ? words[own_] << 1U | (words[next_] >> edge_bit_ & carries_)
                   : words[own_] >> 1U | (words[next_] & carries_) << edge_bit_;
  }

 private:
  int dx_;
  bool exists_;
  Index own_;
  /// The word that a step along x takes one bit from, and the higher of that bit's two places.
  Index next_;
  int edge_bit_;
  Word carries_;
};

struct Between {
  Grid grid;
  std::size_t axis;
  /// Within the slab.
  Range planes;
  Word* bits;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Place place = Place::of(grid, word);
    const auto before = [&](Index end) {
      if (axis < 2) return all_bits_if((axis == 0 ? place.z : place.y) < end);
      return end > place.x() ? first_bits(static_cast<int>(end) - place.x()) : Word{0};
    };
    bits[word] = before(planes.end) & ~before(planes.begin) & grid.bits_in(place.column);
  }
};

struct FindBorder {
  Neighbourhood slab;
  bool counts[3];
  const Word* sample;
  Word* border;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Place place = Place::of(slab.grid, word);
    Word inner = all_bits;
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const int step = side % 2 * 2 - 1;
      if (!counts[axis]) continue;
      const Beside beside(slab, place, axis == 0 ? step : 0, axis == 1 ? step : 0,
                          axis == 2 ? step : 0);
      inner &= beside.exists() ? beside(sample) : 0;
    }
    border[word] = sample[word] & ~inner;
  }
};

struct FindLevel {
  const Index* levels;
  Index count;

  [[nodiscard]] VOXSPAN_INLINE Id of(Index square) const {
    Index level = 0;
    for (Index among = count; among > 1; among -= among / 2) {
      if (levels[level + among / 2] <= square) level += among / 2;
    }
    return static_cast<Id>(level);
  }
};

struct TabulateLevels {
  FindLevel search;
  Id* table;

  KOKKOS_INLINE_FUNCTION void operator()(Index square) const { table[square] = search.of(square); }
};

/// Bit j of each byte of word i changes places with bit i of that byte of word j.
VOXSPAN_INLINE void transpose_bytes(Word (&words)[8]) {
  VOXSPAN_UNROLL
  for (int step = 1; step < 8; step *= 2) {
    const Word lower = all_bits / ((Word{1} << step) + 1);
    VOXSPAN_UNROLL
    for (int i = 0; i < 8; ++i) {
      if ((i & step) != 0) continue;
      const Word differ = (words[i] >> step ^ words[i | step]) & lower;
      words[i] ^= differ << step;
      words[i | step] ^= differ;
    }
  }
}

template <class T>
struct SliceLevels {
  Grid grid;
  const T* squares;
  FindLevel search;
  /// Of the squares below `listed`.
  const Id* table;
  T listed;
  int digits;
  Word* slices;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Place place = Place::of(grid, word);
    const T* const own = squares + place.first_voxel(grid);
    const Word inside = grid.bits_in(place.column);
    const int last = count_bits(inside) - 1;
    for (int lowest = 0; lowest < digits; lowest += 8) {
      Word found[8] = {};
      for (int first = 0; first <= last; first += 8) {
        VOXSPAN_UNROLL
        for (int i = 0; i < 8; ++i) {
          const T square = own[first + i < last ? first + i : last];
          const Id level = square < listed ? table[square] : search.of(widened(square));
          found[i] |= Word{level >> lowest & 0xFFU} << first;
        }
      }
      transpose_bytes(found);
      VOXSPAN_UNROLL
      for (int i = 0; i < 8; ++i) {
        const int digit = digits - 1 - lowest - i;
        if (digit >= 0) slices[digit * grid.words() + word] = found[i] & inside;
      }
    }
  }
};

template <class T>
struct SpellLevels {
  Grid grid;
  Digits digits;
  const Index* levels;
  const Word* watched;
  T* squares;
  Word* largest;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Place place = Place::of(grid, word);
    T* const own = squares + place.first_voxel(grid);
    const int voxels = count_bits(grid.bits_in(place.column));
    // From the highest 8 digits down. The squares hold the levels so far, which are no larger.
    for (int lowest = (digits.count - 1) / 8 * 8, kept = 0; lowest >= 0; lowest -= 8, kept = -1) {
      Word bytes[8];
      VOXSPAN_UNROLL
      for (int i = 0; i < 8; ++i) {
        const int digit = digits.count - 1 - lowest - i;
        bytes[i] = digit >= 0 ? digits.words[digit][word] : 0;
      }
      transpose_bytes(bytes);
      for (int first = 0; first < voxels; first += 8) {
        VOXSPAN_UNROLL
        for (int i = 0; i < 8; ++i) {
          if (first + i >= voxels) break;
          const Word level =
              (own[first + i] & static_cast<T>(kept)) * Word{256} + (bytes[i] >> first & 0xFFU);
          own[first + i] = lowest > 0 ? static_cast<T>(level) : narrowed(levels[level]);
        }
      }
    }
    for (Word left = watched == nullptr ? 0 : watched[word]; left != 0;
         left = without_lowest_bit(left)) {
      const T square = own[lowest_bit(left)];
      if (square != 0) atomic_extreme<true>(largest, static_cast<Word>(widened(square)));
    }
  }

  static VOXSPAN_INLINE T narrowed(Index square) {
    return square == infinite_square ? too_far<T> : static_cast<T>(square);
  }
};

struct BelowANeighbour {
  Neighbourhood slab;
  /// The most axes along which a step to a neighbour moves.
  int reach;
  Digits digits;
  const Word* candidates;
  Word* found;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Word all = candidates[word];
    found[word] = all == 0 ? 0 : all & below_any(word);
  }

  [[nodiscard]] VOXSPAN_INLINE Word below_any(Index word) const {
    const Place place = Place::of(slab.grid, word);
    const auto at = [&](int dz, int dy, int dx) { return Beside(slab, place, dz, dy, dx); };
    Word any = below(
        word, {at(-1, 0, 0), at(1, 0, 0), at(0, -1, 0), at(0, 1, 0), at(0, 0, -1), at(0, 0, 1)});
    for (int step = -1; step <= 1 && reach > 1; step += 2) {
      any |= below(word, {at(step, -1, 0), at(step, 1, 0), at(step, 0, -1), at(step, 0, 1),
                          at(0, step, -1), at(0, step, 1)});
      if (reach > 2)
        any |= below(word, {at(step, -1, -1), at(step, -1, 1), at(step, 1, -1), at(step, 1, 1)});
    }
    return any;
  }

  /// No loop ends early, since a CPU could not foresee where.
  template <int count>
  [[nodiscard]] VOXSPAN_INLINE Word below(Index word, const Beside (&besides)[count]) const {
    Word lower[count] = {};
    // Upwards, so that the highest digit that differs has the last say.
    for (int digit = digits.count - 1; digit >= 0; --digit) {
      const Word own = digits.words[digit][word];
      VOXSPAN_UNROLL
      for (int i = 0; i < count; ++i) {
        const Word other = besides[i](digits.words[digit]);
        lower[i] ^= (lower[i] ^ other) & (other ^ own);
      }
    }
    Word any = 0;
    VOXSPAN_UNROLL
    for (int i = 0; i < count; ++i) any |= lower[i] & all_bits_if(besides[i].exists());
    return any;
  }
};

struct AddBits {
  const Word* more;
  Word* bits;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const { bits[word] |= more[word]; }
};

struct MarkPieces {
  Spans spans;
  const Word* marks;
  Id* is_marked;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Word marked = marks[word];
    if (marked == 0) return;
    spans.for_each_piece(word, all_bits, [&](Id piece, Word voxels) {
      if ((voxels & marked) != 0 && load_shared(is_marked + piece) == 0)
        store_shared(is_marked + piece, Id{1});
    });
  }
};

}  // namespace slicing

BitArray bits_between(const Grid& grid, Index first_plane, std::size_t axis, Range planes) {
  const Index first = axis == 0 ? first_plane : 0;
  BitArray bits(grid);
  for_each("voxspan::drainage::between", grid.words(),
           slicing::Between{grid, axis, {planes.begin - first, planes.end - first}, bits.data()});
  return bits;
}

BitArray border_of(const Neighbourhood& slab, const Shape& shape, const Word* sample) {
  BitArray border(slab.grid);
  for_each(
      "voxspan::drainage::border", slab.grid.words(),
      slicing::FindBorder{slab, {shape.z > 1, shape.y > 1, shape.x > 1}, sample, border.data()});
  return border;
}

DeviceArray<Word> slice_levels(const Grid& grid, Dense squares, const DeviceArray<Index>& levels,
                               int digits) {
  constexpr auto label = "voxspan::drainage::slice";
  const Index listed = std::min<Index>(grid.words(), too_far<std::uint16_t>);
  DeviceArray<Word> slices(digits * grid.words());
  with_square_type(squares.type, [&]<class T>(T) {
    using Kernel = slicing::SliceLevels<T>;
    const slicing::FindLevel search{levels.data(), levels.size()};
    const DeviceArray<Id> table(listed);
    for_each(label, table.size(), slicing::TabulateLevels{search, table.data()});
    for_each(label, grid.words(),
             Kernel{grid, static_cast<const T*>(squares.data), search, table.data(),
                    static_cast<T>(listed), digits, slices.data()});
  });
  return slices;
}

Index spell_levels(const Grid& grid, const Digits& digits, const DeviceArray<Index>& levels,
                   const Word* watched, Squares squares) {
  const auto largest = DeviceArray<Word>::zeros(1);
  with_square_type(squares.type, [&]<class T>(T) {
    for_each("voxspan::drainage::spell", grid.words(),
             slicing::SpellLevels<T>{grid, digits, levels.data(), watched,
                                     static_cast<T*>(squares.data), largest.data()});
  });
  return static_cast<Index>(download(largest)[0]);
}

BitArray below_a_neighbour(const Neighbourhood& slab, Connectivity connectivity,
                           const Digits& digits, const Word* candidates) {
  const int reach = connectivity == Connectivity::faces   ? 1
                    : connectivity == Connectivity::edges ? 2
                                                          : 3;
  BitArray found(slab.grid);
  for_each("voxspan::drainage::compare", slab.grid.words(),
           slicing::BelowANeighbour{slab, reach, digits, candidates, found.data()});
  return found;
}

void add_bits(const Grid& grid, const Word* more, Word* bits) {
  for_each("voxspan::drainage::add", grid.words(), slicing::AddBits{more, bits});
}

Bytes marked_pieces(const Slab& slab, const Word* marks) {
  const auto is_marked = DeviceArray<Id>::zeros(slab.pieces);
  for_each("voxspan::drainage::mark", slab.grid.words(),
           slicing::MarkPieces{slab.spans(), marks, is_marked.data()});
  return download_bytes(is_marked.data(), slab.pieces);
}

}  // namespace voxspan::flow
