#pragma once

// What the thinning's kernels see of a slab, and the kernels themselves. A thread takes a row.

#include <optional>

#include "core/model/frame.hpp"
#include "core/skeleton/point.hpp"
#include "core/volume/grid.hpp"

namespace voxspan::skeleton {

/// The voxels that touch another object, which they must take for background. First comes, for each
/// row and the end, the place of its first entry. An entry is x times 2^32 plus an Around.
using Strangers = DeviceArray<Word>;

/// Three bit arrays for each plane, and two flags for each row. They go on for one more plane at
/// each end, which is empty beyond the volume.
struct Rows {
  static constexpr int arrays = 3;

  Grid grid;
  int z_begin = 0;
  Domain domain;
  Word* words = nullptr;
  /// Whether it, or one beside it, has changed in the last round.
  std::uint8_t* is_woken = nullptr;
  std::uint8_t* has_due = nullptr;
  /// Null if there are none.
  const Word* strangers = nullptr;
  const Word* empty_row = nullptr;

  [[nodiscard]] VOXSPAN_INLINE Index index(int z, int y) const {
    return Index{z} * grid.height + y;
  }

  /// The voxels that are left.
  [[nodiscard]] VOXSPAN_INLINE Word* alive(int z, int y) const {
    return words + (Index{z} * arrays * grid.height + y) * grid.row_words;
  }
  /// Those of them whose level has come, and which nothing holds.
  [[nodiscard]] VOXSPAN_INLINE Word* loose(int z, int y) const {
    return alive(z, y) + grid.plane_words();
  }
  /// Those of them that lay bare when the round began.
  [[nodiscard]] VOXSPAN_INLINE Word* due(int z, int y) const {
    return alive(z, y) + 2 * grid.plane_words();
  }
};

/// The nine rows round one.
class RowsAround {
 public:
  VOXSPAN_INLINE RowsAround(const Rows& rows, int z, int y)
      : width_(rows.grid.width), wraps_x_(rows.domain.periodic[2]) {
    VOXSPAN_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int other = on_axis(y + i % 3 - 1, rows.grid.height, rows.domain.periodic[1]);
      rows_[i] = other < 0 ? rows.empty_row : rows.alive(z + i / 3 - 1, other);
    }
    if (rows.strangers == nullptr) return;
    entries_ = rows.strangers + rows.strangers[rows.index(z, y)];
    end_ = rows.strangers + rows.strangers[rows.index(z, y) + 1];
  }

  /// The voxel's neighbours of the same object. `x` must not fall from one call to the next.
  [[nodiscard]] VOXSPAN_INLINE Around kin_of(int x) {
    const int bit = x % word_bits;
    Around around = 0;
    if (bit > 0 && bit < word_bits - 1 && x < width_ - 1) {
      VOXSPAN_UNROLL
      for (int i = 0; i < 9; ++i) {
        around |= (static_cast<Around>(rows_[i][x / word_bits] >> (bit - 1)) & 7U) << 3 * i;
      }
    } else {
      for (int step = 0; step < 3; ++step) {
        around |= column_at(on_axis(x + step - 1, width_, wraps_x_)) << step;
      }
    }
    return around & ~towards(middle) & ~strangers_of(x);
  }

  /// The same for those of other objects, dead or alive.
  [[nodiscard]] VOXSPAN_INLINE Around strangers_of(int x) {
    const Word key = Word{static_cast<Around>(x)} << 32U;
    while (entries_ != end_ && *entries_ < key) ++entries_;
    return entries_ != end_ && *entries_ >> 32U == key >> 32U ? static_cast<Around>(*entries_) : 0;
  }

  [[nodiscard]] VOXSPAN_INLINE bool has_strangers() const { return entries_ != end_; }

  /// The voxels of a word whose faces are all covered, along the axes that are longer than 1.
  [[nodiscard]] VOXSPAN_INLINE Word covered(const Rows& rows, int column) const {
    const Word* const own = rows_[4];
    const int last = rows.grid.row_words - 1;
    const int last_bit = (width_ - 1) % word_bits;
    const Word wraps = wraps_x_ ? 1 : 0;
    const Word left = column > 0 ? own[column - 1] >> 63U : (own[last] >> last_bit) & wraps;
    const Word right = column < last ? own[column + 1] << 63U : (own[0] & wraps) << last_bit;
    Word all = width_ > 1 ? (own[column] << 1U | left) & (own[column] >> 1U | right) : all_bits;
    if (rows.grid.height > 1) all &= rows_[3][column] & rows_[5][column];
    if (rows.domain.shape.z > 1) all &= rows_[1][column] & rows_[7][column];
    return all;
  }

 private:
  [[nodiscard]] VOXSPAN_INLINE Around column_at(int x) const {
    Around bits = 0;
    if (x < 0) return bits;
    VOXSPAN_UNROLL
    for (int i = 0; i < 9; ++i) {
      bits |= (static_cast<Around>(rows_[i][x / word_bits] >> x % word_bits) & 1U) << 3 * i;
    }
    return bits;
  }

  const Word* rows_[9];
  const Word* entries_ = nullptr;
  const Word* end_ = nullptr;
  int width_;
  bool wraps_x_;
};

/// What a round does besides deleting.
struct Round {
  const std::uint8_t* face_joins = nullptr;
  /// Set to 1 if a voxel goes.
  std::uint8_t* has_changed = nullptr;
  /// A line that is one voxel thin from the start would otherwise lose its ends.
  bool holds_ends = false;
};

/// `numbers` begin a plane before the slab, and end one after it, where the volume goes on.
Strangers find_strangers(const Grid& grid, const Domain& domain, Range planes, Range widened,
                         Dense numbers);

/// Puts `bits` in as the voxels that are left, with none of them loose.
void begin_thinning(const Rows& rows, const Word* bits);

/// Gives these voxels, numbered within the slab and all different, the level 0, which never comes.
void clear_levels(const Grid& grid, const DeviceArray<Index>& voxels, int digits, Word* slices);

/// Loosens the voxels of one level. `slices` are as flow::slice_levels makes them.
void loosen(const Rows& rows, const Word* slices, int digits, Index level);

/// Begins a round.
void mark_due(const Rows& rows);

/// Deletes the simple voxels among those due in the planes of one colour, and holds the isthmuses.
void peel(const Rows& rows, int colour, const Round& round);

/// Takes a neighbour's face as plane `z`, which is -1 or the one after the last.
void take_face(const Rows& rows, int z, const Word* face);

/// What tells of a slab's voxels besides their bits.
struct Attributes {
  Dense numbers;
  Dense squares;
  /// The voxels on a mask's border. Null without one.
  const Word* walls = nullptr;
};

/// The voxels that are left, or those of them on one part of the border, in raster order.
DeviceArray<Point> list_points(const Rows& rows, const Attributes& attributes,
                               std::optional<int> part = {});

}  // namespace voxspan::skeleton
