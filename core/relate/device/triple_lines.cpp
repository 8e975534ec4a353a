// The voxel edges round which three different numbers lie.

#include "core/relate/device/tally_by_key.hpp"

namespace voxspan::relate {

/// Walks along a row and the three before it, from one change in any of them to the next.
struct CountTripleLines {
  static constexpr bool gives_names = true;
  static constexpr bool is_sparse = false;

  Scene scene;
  const Id* numbers;

  template <class Cache>
  VOXSPAN_INLINE void operator()(const Place& place, Cache& cache) const {
    if (scene.is_seam && place.z == 0) return;
    const Spans& spans = scene.spans;
    const Grid& grid = spans.grid;
    const Index words[4] = {place.word, scene.word_beside(place, 0, -1),
                            scene.word_beside(place, -1, 0), scene.word_beside(place, -1, -1)};
    const bool wraps = place.column == 0;
    Word changes = 1;
    Id before[4] = {};
    for (int row = 0; row < 4; ++row) {
      const Index word = words[row];
      if (word < 0) continue;
      changes |= spans.entries(word) | (~spans.bits[word] & spans.bits[word] << 1U);
      if (!wraps) before[row] = number_at(word - 1, word_bits - 1);
      if (wraps && scene.wraps_x) {
        before[row] = number_at(word + grid.row_words - 1, (grid.width - 1) & (word_bits - 1));
      }
    }

    const Word inside = grid.bits_in(place.column);
    for (changes &= inside; changes != 0;) {
      const int bit = lowest_bit(changes);
      changes = without_lowest_bit(changes);
      const int end = changes != 0 ? lowest_bit(changes) : count_bits(inside);
      Id here[4];
      for (int row = 0; row < 4; ++row) here[row] = words[row] < 0 ? 0 : number_at(words[row], bit);
      if (!scene.is_seam) add_edges({here[0], here[1], before[0], before[1]}, 0, 1, cache);
      add_edges({here[0], here[2], before[0], before[2]}, 1, 1, cache);
      add_edges({here[0], here[1], here[2], here[3]}, 2, end - bit, cache);
      for (int row = 0; row < 4; ++row) before[row] = here[row];
    }
  }

 private:
  struct Four {
    Id a, b, c, d;
  };

  [[nodiscard]] VOXSPAN_INLINE Id number_at(Index word, int bit) const {
    const Spans& spans = scene.spans;
    return has_bit(spans.bits[word], bit) ? numbers[spans.piece[spans.span_at(word, bit)]] : 0;
  }

  static VOXSPAN_INLINE void put_in_order(Id& low, Id& high) {
    const Id smaller = low < high ? low : high;
    high ^= low ^ smaller;
    low = smaller;
  }

  template <class Cache>
  static VOXSPAN_INLINE void add_edges(Four round, int axis, int edges, Cache& cache) {
    put_in_order(round.a, round.b);
    put_in_order(round.c, round.d);
    put_in_order(round.a, round.c);
    put_in_order(round.b, round.d);
    put_in_order(round.b, round.c);
    Id distinct[5] = {};
    int count = 0;
    const Id sorted[4] = {round.a, round.b, round.c, round.d};
    for (int i = 0; i < 4; ++i) {
      distinct[count] = sorted[i];
      count += sorted[i] != (i == 0 ? 0 : sorted[i - 1]) ? 1 : 0;
    }
    if (count < 3) return;
    for (int left_out = count == 3 ? 3 : 0; left_out < 4; ++left_out) {
      const auto taken = [&](int i) { return distinct[i < left_out ? i : i + 1]; };
      cache[pair_key(cache.name_of(pair_key(taken(0), taken(1))), taken(2))].at[axis] += edges;
    }
  }
};

void count_triple_lines(const NumberedScene& scene, const TakeRows<TripleLine>& take) {
  constexpr Index usual_lines = 16;
  tally_by_key<decltype(TripleLine::counts)>(
      "voxspan::relate::triple_lines", scene.scene.spans.grid, usual_lines * scene.largest,
      CountTripleLines{scene.scene, scene.numbers}, [&](const auto& found) {
        Buffer<TripleLine> lines;
        lines.reserve(found.all.size());
        for (const auto& [key, counts] : found.all) {
          const Word pair = found.named[(key >> 32U) - 1];
          lines.push_back(
              {{static_cast<Id>(pair >> 32U), static_cast<Id>(pair), static_cast<Id>(key)},
               counts});
        }
        take(std::move(lines));
      });
}

}  // namespace voxspan::relate
