// One round of thinning. Voxels of one colour along all three axes are no neighbours, so they are
// judged and deleted at once, and the result does not depend on who does it.

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/skeleton/rows.hpp"

namespace voxspan::skeleton {
namespace thinning {

struct RowPlace {
  int z;
  int y;

  /// In 32 bits, as Place::of.
  static VOXSPAN_INLINE RowPlace of(Index row, int height) {
    const auto z = static_cast<std::uint32_t>(row) / static_cast<std::uint32_t>(height);
    return {static_cast<int>(z), static_cast<int>(row - Index{z} * height)};
  }
};

VOXSPAN_INLINE void wake_beside(const Rows& rows, int z, int y) {
  for (int step = -1; step <= 1; ++step) {
    const int other = on_axis(y + step, rows.grid.height, rows.domain.periodic[1]);
    if (other >= 0) store_shared(rows.is_woken + rows.index(z, other), std::uint8_t{1});
  }
}

struct Begin {
  Rows rows;
  const Word* bits;

  KOKKOS_INLINE_FUNCTION void operator()(Index word) const {
    const Place place = Place::of(rows.grid, word);
    rows.alive(place.z, place.y)[place.column] = bits[word];
    rows.loose(place.z, place.y)[place.column] = 0;
    rows.due(place.z, place.y)[place.column] = 0;
  }
};

struct ClearLevels {
  Grid grid;
  const Index* voxels;
  int digits;
  Word* slices;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index x = voxels[i] % grid.width;
    const Word bit = Word{1} << x % word_bits;
    Word* word = slices + voxels[i] / grid.width * grid.row_words + x / word_bits;
    for (int digit = 0; digit < digits; ++digit, word += grid.words()) {
      if ((load_shared(word) & bit) != 0) atomic_add(word, 0 - bit);
    }
  }
};

struct Loosen {
  Rows rows;
  const Word* slices;
  int digits;
  Index level;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    const auto [z, y] = RowPlace::of(row, rows.grid.height);
    const Word* const alive = rows.alive(z, y);
    Word* const loose = rows.loose(z, y);
    for (int column = 0; column < rows.grid.row_words; ++column) {
      Word found = alive[column];
      const Word* slice = slices + row * rows.grid.row_words + column;
      for (int digit = digits - 1; digit >= 0 && found != 0; --digit, slice += rows.grid.words()) {
        found &= *slice ^ all_bits_if((level >> digit) % 2 == 0);
      }
      if (found == 0) continue;
      loose[column] |= found;
      rows.is_woken[row] = 1;
    }
  }
};

struct MarkDue {
  Rows rows;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    if (rows.is_woken[row] == 0) return;
    rows.is_woken[row] = 0;
    const auto [z, y] = RowPlace::of(row, rows.grid.height);
    RowsAround around(rows, z, y);
    const Word* const loose = rows.loose(z, y);
    Word* const due = rows.due(z, y);
    Word any = 0;
    for (int column = 0; column < rows.grid.row_words; ++column) {
      Word bare = loose[column];
      if (bare == 0) continue;
      Word covered = bare & around.covered(rows, column);
      bare &= ~covered;
      for (; covered != 0 && around.has_strangers(); covered = without_lowest_bit(covered)) {
        const int bit = lowest_bit(covered);
        if ((around.strangers_of(column * word_bits + bit) & across_faces) != 0)
          bare |= Word{1} << bit;
      }
      due[column] = bare;
      any |= bare;
    }
    rows.has_due[row] = any != 0 ? 1 : 0;
  }
};

struct Peel {
  Rows rows;
  Round round;
  int first_z;
  int first_y;
  int rows_in_plane;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const RowPlace among = RowPlace::of(item, rows_in_plane);
    const int z = first_z + 2 * among.z;
    const int y = first_y + 2 * among.y;
    if (rows.has_due[rows.index(z, y)] == 0) return;
    rows.has_due[rows.index(z, y)] = 0;
    const RowsAround around(rows, z, y);
    const Colours colours{rows.grid.width, rows.domain.periodic[2]};
    Word gone = 0;
    for (int colour = 0; colour < colours.count(); ++colour) {
      gone |= peel_colour(around, z, y, colour, colours.count() == 3);
    }
    if (gone == 0) return;
    for (int step = -1; step <= 1; ++step) wake_beside(rows, z + step, y);
    if (load_shared(round.has_changed) == 0) store_shared(round.has_changed, std::uint8_t{1});
  }

  /// Returns 0 if no voxel went.
  KOKKOS_INLINE_FUNCTION Word peel_colour(RowsAround around, int z, int y, int colour,
                                          bool has_third) const {
    constexpr Word even_bits = 0x5555'5555'5555'5555;
    const int last = rows.grid.row_words - 1;
    const Word third = has_third ? Word{1} << (rows.grid.width - 1) % word_bits : 0;
    Word* const due = rows.due(z, y);
    Word any = 0;
    for (int column = 0; column <= last; ++column) {
      const Word own_third = column == last ? third : 0;
      const Word turn = due[column] & (colour == 2 ? own_third : even_bits << colour & ~own_third);
      if (turn == 0) continue;
      Word gone = 0;
      Word held = 0;
      for (Word left = turn; left != 0; left = without_lowest_bit(left)) {
        const int bit = lowest_bit(left);
        const Around kin = around.kin_of(column * word_bits + bit);
        const Touching pieces = touching(kin, round.face_joins);
        const bool is_end = round.holds_ends && without_lowest_bit(kin) == 0;
        gone |= Word{pieces.is_simple() && !is_end} << bit;
        held |= Word{pieces.object != 1 || is_end} << bit;
      }
      due[column] &= ~turn;
      rows.alive(z, y)[column] &= ~gone;
      rows.loose(z, y)[column] &= ~(gone | held);
      any |= gone;
    }
    return any;
  }
};

struct TakeFace {
  Rows rows;
  int z;
  const Word* face;

  KOKKOS_INLINE_FUNCTION void operator()(Index row) const {
    const auto y = static_cast<int>(row);
    Word* const own = rows.alive(z, y);
    Word changes = 0;
    for (int column = 0; column < rows.grid.row_words; ++column) {
      const Word word = face[row * rows.grid.row_words + column];
      changes |= own[column] & ~word;
      own[column] = word;
    }
    if (changes != 0) wake_beside(rows, z < 0 ? 0 : z - 1, y);
  }
};

}  // namespace thinning

void begin_thinning(const Rows& rows, const Word* bits) {
  for_each("voxspan::skeleton::begin", rows.grid.words(), thinning::Begin{rows, bits}, 4096);
}

void clear_levels(const Grid& grid, const DeviceArray<Index>& voxels, int digits, Word* slices) {
  for_each("voxspan::skeleton::anchor", voxels.size(),
           thinning::ClearLevels{grid, voxels.data(), digits, slices});
}

void loosen(const Rows& rows, const Word* slices, int digits, Index level) {
  for_each("voxspan::skeleton::loosen", rows.grid.rows(),
           thinning::Loosen{rows, slices, digits, level}, 1024);
}

void mark_due(const Rows& rows) {
  for_each("voxspan::skeleton::due", rows.grid.rows(), thinning::MarkDue{rows}, 1024);
}

void peel(const Rows& rows, int colour, const Round& round) {
  const Domain& domain = rows.domain;
  const Range planes =
      Colours::along(domain, 0).of(colour, {rows.z_begin, rows.z_begin + rows.grid.planes});
  const Colours along_y = Colours::along(domain, 1);
  for (int y_colour = 0; y_colour < along_y.count(); ++y_colour) {
    const Range lines = along_y.of(y_colour, {0, rows.grid.height});
    if (planes.empty() || lines.empty()) continue;
    const Index in_plane = divide_up(lines.size(), 2);
    for_each("voxspan::skeleton::peel", divide_up(planes.size(), 2) * in_plane,
             thinning::Peel{rows, round, static_cast<int>(planes.begin) - rows.z_begin,
                            static_cast<int>(lines.begin), static_cast<int>(in_plane)},
             256);
  }
}

void take_face(const Rows& rows, int z, const Word* face) {
  for_each("voxspan::skeleton::face", rows.grid.height, thinning::TakeFace{rows, z, face}, 1024);
}

}  // namespace voxspan::skeleton
