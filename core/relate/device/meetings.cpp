// The steps between voxels of two different numbers.

#include <algorithm>
#include <numeric>

#include "core/relate/device/tally_by_key.hpp"
#include "core/squares/squares.hpp"

namespace voxspan::relate {

/// Takes the 13 steps that lead backwards in raster order.
struct CountMeetings {
  using Counts = decltype(Meeting::counts);
  static constexpr bool gives_names = false;
  static constexpr bool is_sparse = true;

  Scene scene;
  const Id* numbers;
  Dense squares;

  template <class Cache>
  VOXSPAN_INLINE void operator()(const Place& place, Cache& cache, Word lane = all_bits) const {
    const Spans& spans = scene.spans;
    if ((spans.bits[place.word] & lane) == 0 || (scene.is_seam && place.z == 0)) return;
    const Word entries = spans.entries(place.word);
    Word left = spans.bits[place.word] & lane;
    const Word through_first = left ^ (left - 1);
    const Id* piece =
        spans.piece + spans.first[place.word] + count_bits(entries & through_first) - 1;
    for (Word later = entries & ~through_first; left != 0; ++piece) {
      const Word before_next = ~later & (later - 1);
      const Run own{left & before_next, numbers[*piece]};
      later = without_lowest_bit(later);
      left &= ~before_next;
      if (own.number == 0) continue;
      meet_earlier_rows(place, own, cache);
      if (scene.is_seam) continue;
      meet_next_word(place, own, place.word, -1, 0, cache);
      const Word abutting = own.mask & entries & spans.bits[place.word] << 1U;
      if (abutting == 0 || !differ(own.number, numbers[piece[-1]])) continue;
      cache.add(key_of(own.number, numbers[piece[-1]]), [&](Counts& counts) {
        ++counts.at[0];
        add_faces(counts, 0, own.number > numbers[piece[-1]], 1);
        raise_neck(counts, voxel_of(place.word), voxel_of(place.word) - 1, abutting);
      });
    }
  }

 private:
  /// What a lane of a word has of one span.
  struct Run {
    Word mask;
    Id number;
  };

  static VOXSPAN_INLINE bool differ(Id own, Id other) { return other != own && other != 0; }
  static VOXSPAN_INLINE Word key_of(Id a, Id b) { return a < b ? pair_key(a, b) : pair_key(b, a); }

  template <class Cache>
  VOXSPAN_INLINE void meet_earlier_rows(const Place& place, const Run& own, Cache& cache) const {
    VOXSPAN_UNROLL
    for (int row = 0; row < 4; ++row) {
      if (row == 3 && scene.is_seam) return;
      const int dz = row / 3 - 1;
      const int dy = row % 3 - 1;
      const Index beside = scene.word_beside(place, dz, dy);
      if (beside < 0) continue;
      const int kind = 4 * dz * dz + 2 * dy * dy - 1;
      meet_row(place, own, beside, kind, cache);
      meet_next_word(place, own, beside, -1, kind + 1, cache);
      meet_next_word(place, own, beside, 1, kind + 1, cache);
    }
  }

  /// The steps to the word `beside` that stay in its column: straight on, and sideways.
  template <class Cache>
  VOXSPAN_INLINE void meet_row(const Place& place, const Run& own, Index beside, int kind,
                               Cache& cache) const {
    const Spans& spans = scene.spans;
    const Word mask = own.mask;
    Word left = spans.bits[beside] & (mask | mask << 1U | mask >> 1U);
    if (left == 0) return;
    const Word entries = spans.entries(beside);
    const Word through_first = left ^ (left - 1);
    const Id* piece = spans.piece + spans.first[beside] + count_bits(entries & through_first) - 1;
    for (Word later = entries & ~through_first; left != 0; later = without_lowest_bit(later)) {
      const Word before_next = ~later & (later - 1);
      const Word theirs = left & before_next;
      left &= ~before_next;
      const Id number = numbers[*piece++];
      if (!differ(own.number, number)) continue;
      cache.add(key_of(own.number, number), [&](Counts& counts) {
        counts.at[kind] += count_bits(mask & theirs);
        counts.at[kind + 1] += count_bits(mask & theirs << 1U) + count_bits(mask & theirs >> 1U);
        if (kind == 5) return;
        add_faces(counts, kind, own.number > number, count_bits(mask & theirs));
        raise_neck(counts, voxel_of(place.word), voxel_of(beside), mask & theirs);
      });
    }
  }

  /// The one step that leaves the column by `dx`.
  template <class Cache>
  VOXSPAN_INLINE void meet_next_word(const Place& place, const Run& own, Index beside, int dx,
                                     int kind, Cache& cache) const {
    const Spans& spans = scene.spans;
    const int last_column = spans.grid.row_words - 1;
    const int last_bit = (spans.grid.width - 1) & (word_bits - 1);
    const bool wraps = place.column == (dx < 0 ? 0 : last_column);
    if (wraps && !scene.wraps_x) return;
    const int edge = wraps ? last_bit : word_bits - 1;
    const int from = dx < 0 ? 0 : edge;
    const int to = dx < 0 ? edge : 0;
    const Index word = beside + (wraps ? -dx * last_column : dx);
    if (!has_bit(own.mask, from) || !has_bit(spans.bits[word], to)) return;
    const Id number = numbers[spans.piece[spans.span_at(word, to)]];
    if (!differ(own.number, number)) return;
    cache.add(key_of(own.number, number), [&](Counts& counts) {
      ++counts.at[kind];
      if (kind != 0) return;
      add_faces(counts, kind, own.number > number, 1);
      raise_neck(counts, voxel_of(place.word) + from, voxel_of(word) + to, 1);
    });
  }

  static VOXSPAN_INLINE void add_faces(Counts& counts, int kind, bool first_is_behind, int faces) {
    const int axis = 2 - (kind + 1) / 2;
    counts.at[normal_term + axis] += first_is_behind ? faces : -faces;
  }

  [[nodiscard]] VOXSPAN_INLINE Index voxel_of(Index word) const {
    const Grid& grid = scene.spans.grid;
    return squares.data == nullptr ? 0 : Place::of(grid, word).first_voxel(grid);
  }

  VOXSPAN_INLINE void raise_neck(Counts& counts, Index here, Index there, Word steps) const {
    if (squares.data == nullptr) return;
    for (; steps != 0; steps = without_lowest_bit(steps)) {
      Index neck = square_at(squares, here + lowest_bit(steps));
      Plainly::lower(neck, square_at(squares, there + lowest_bit(steps)));
      Plainly::raise(counts.at[neck_term], neck);
    }
  }
};

namespace {

using Found = Tallies<CountMeetings::Counts>;

/// By counting, and then within each first number: a GPU would wait long for a sort of the rows.
Buffer<Meeting> in_order(const Found& found) {
  const auto first_of = [](const auto& tallied) { return tallied.key >> 32U; };
  const auto [least, most] = std::ranges::minmax_element(found.all, {}, first_of);
  const Word lowest = first_of(*least);
  Buffer<Id> ends(first_of(*most) - lowest + 2, 0);
  for (const auto& tallied : found.all) ++ends[first_of(tallied) - lowest + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<Word> order(found.all.size());
  for (Id i = 0; const auto& tallied : found.all) {
    order[ends[first_of(tallied) - lowest]++] = pair_key(static_cast<Id>(tallied.key), i++);
  }
  Buffer<Meeting> meetings(order.size());
  const Index blocks = block_count(std::ssize(order), 4096);
  for_each_block("voxspan::relate::order", blocks, [&](Index block) {
    const Range firsts = even_share(std::ssize(ends), blocks, block);
    for (Index first = firsts.begin; first < firsts.end; ++first) {
      const Id begin = first == 0 ? 0 : ends[first - 1];
      std::sort(order.begin() + begin, order.begin() + ends[first]);
      for (Id i = begin; i < ends[first]; ++i) {
        const auto& [key, counts] = found.all[static_cast<Id>(order[i])];
        meetings[i] = {{static_cast<Id>(key >> 32U), static_cast<Id>(key)}, counts};
      }
    }
  });
  return meetings;
}

}  // namespace

void count_meetings(const NumberedScene& scene, Dense squares, const TakeRows<Meeting>& take) {
  constexpr Index usual_neighbours = 16;
  tally_by_key<CountMeetings::Counts>("voxspan::relate::meetings", scene.scene.spans.grid,
                                      usual_neighbours * scene.largest,
                                      CountMeetings{scene.scene, scene.numbers, squares},
                                      [&](const Found& found) { take(in_order(found)); });
}

}  // namespace voxspan::relate
