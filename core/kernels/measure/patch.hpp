#pragma once

#include "core/kernels/scene.hpp"

namespace voxspan {

/// Some voxels of one piece in one word: what a measurement adds to a record at a time.
/// The sums must not depend on how a piece is cut into patches.
struct Patch {
  Place place;
  Word mask;
  Id piece;

  [[nodiscard]] VOXSPAN_INLINE int voxels() const { return count_bits(mask); }
  [[nodiscard]] VOXSPAN_INLINE int count(Word among) const { return count_bits(mask & among); }

  /// The sum of its bits' positions, one binary digit at a time.
  [[nodiscard]] VOXSPAN_INLINE int sum_of_bits() const {
    return count(0xAAAAAAAAAAAAAAAAU) + 2 * count(0xCCCCCCCCCCCCCCCCU) +
           4 * count(0xF0F0F0F0F0F0F0F0U) + 8 * count(0xFF00FF00FF00FF00U) +
           16 * count(0xFFFF0000FFFF0000U) + 32 * count(0xFFFFFFFF00000000U);
  }
};

/// For each voxel of a word, some fact about the voxels at x - 1, x and x + 1 of a row.
struct Triple {
  Word left = 0;
  Word here = 0;
  Word right = 0;

  VOXSPAN_INLINE Triple operator|(const Triple& other) const {
    return {left | other.left, here | other.here, right | other.right};
  }

  VOXSPAN_INLINE Triple operator&(const Triple& other) const {
    return {left & other.left, here & other.here, right & other.right};
  }
};

/// The voxels round a patch, through periodic wraps. Only the patch's own bits are meaningful.
class Surroundings {
 public:
  VOXSPAN_INLINE Surroundings(const Scene& scene, const Patch& patch)
      : scene_(scene), patch_(patch) {
    const Grid& grid = scene.spans.grid;
    const int last_column = grid.row_words - 1;
    const int last_bit = (grid.width - 1) % word_bits;
    const bool at_left = patch.place.column == 0;
    const bool at_right = patch.place.column == last_column;
    to_left_ = at_left ? last_column : -1;
    to_right_ = at_right ? -last_column : 1;
    left_bit_ = at_left ? last_bit : word_bits - 1;
    right_bit_ = at_right ? last_bit : word_bits - 1;
    needs_left_ = patch.mask & (scene.wraps_x || !at_left ? 1 : 0);
    needs_right_ = patch.mask >> right_bit_ & (scene.wraps_x || !at_right ? 1 : 0);
  }

  /// Which are foreground and, when labelling by value, have the patch's value.
  [[nodiscard]] VOXSPAN_INLINE Triple alike(int dz, int dy) const {
    const Spans& spans = scene_.spans;
    if (scene_.values == nullptr) {
      return row(dz, dy, [&](Index word, Word /*wanted*/) { return spans.bits[word]; });
    }
    return row(dz, dy, [&](Index word, Word wanted) { return with_own_value(word, wanted); });
  }

  [[nodiscard]] VOXSPAN_INLINE Triple in_sample(int dz, int dy) const {
    return row(dz, dy, [&](Index word, Word wanted) {
      return scene_.sample != nullptr ? scene_.sample[word] : wanted;
    });
  }

  /// False if all its neighbours are sure to be in the sample.
  [[nodiscard]] VOXSPAN_INLINE bool near_border() const {
    const Grid& grid = scene_.spans.grid;
    const Place& place = patch_.place;
    const Word ends = (place.column == 0 ? 1 : 0) |
                      (place.column == grid.row_words - 1 ? Word{1} << right_bit_ : 0);
    return scene_.sample != nullptr || place.z == 0 || place.z == grid.planes - 1 || place.y == 0 ||
           place.y == grid.height - 1 || (patch_.mask & ends) != 0;
  }

 private:
  /// The range of bits from just before the patch to just after it, within the row.
  [[nodiscard]] VOXSPAN_INLINE Word reach() const {
    const Word mask = patch_.mask;
    const Word wide = (mask | mask << 1U | mask >> 1U) & bits_through(right_bit_);
    return bits_through(highest_bit(wide)) & (wide | (Word{0} - wide));
  }

  /// load(word, wanted) may leave out the bits that are not in the range `wanted`.
  template <class Load>
  [[nodiscard]] VOXSPAN_INLINE Triple row(int dz, int dy, const Load& load) const {
    const Index word = scene_.word_beside(patch_.place, dz, dy);
    if (word < 0) return {};
    const Word here = load(word, reach());
    const Word before = load(word + to_left_, needs_left_ << left_bit_) >> left_bit_ & needs_left_;
    const Word after = load(word + to_right_, needs_right_) & needs_right_;
    return {here << 1U | before, here, here >> 1U | after << right_bit_};
  }

  [[nodiscard]] VOXSPAN_INLINE Word with_own_value(Index word, Word wanted) const {
    const std::uint64_t own = scene_.values[patch_.piece];
    Word found = 0;
    scene_.spans.for_each_piece(word, wanted, [&](Id piece, Word mask) {
      found |= scene_.values[piece] == own ? mask : 0;
    });
    return found;
  }

  const Scene& scene_;
  const Patch& patch_;
  int to_left_;
  int to_right_;
  int left_bit_;
  int right_bit_;
  Word needs_left_;
  Word needs_right_;
};

}  // namespace voxspan
