#pragma once

// Adds up counts by key, in a hash table that all threads share. Each keeps its latest keys in a
// cache of its own, which takes nearly all additions.
//
// The table grows only so far. A slab with more keys is tallied in bands, so that the memory for a
// key is that of its row in the result, and not that of a table with room to spare.

#include <algorithm>
#include <bit>
#include <optional>

#include "core/exec/launch.hpp"
#include "core/exec/lists.hpp"
#include "core/exec/primitives/compact.hpp"
#include "core/measure/fold.hpp"
#include "core/relate/counts.hpp"
#include "core/support/check.hpp"
#include "core/support/hash_table.hpp"

namespace voxspan::relate {

VOXSPAN_INLINE Word pair_key(Id high, Id low) { return Word{high} << 32U | low; }

/// Gives each key but 0 a slot.
struct KeySlots {
  Word* keys;
  Id last_slot;
  /// Set once a key has found no slot. Then all is void.
  Id* is_full;

  [[nodiscard]] VOXSPAN_INLINE Id slot_of(Word key) const {
    constexpr int longest_search = 128;
    Id slot = scrambled(key ^ key >> 29U) & last_slot;
    for (int tries = 0; tries < longest_search; ++tries, slot = (slot + 1) & last_slot) {
      Word held = load_shared(keys + slot);
      if (held == 0) held = compare_and_swap(keys + slot, 0, key);
      if (held == 0 || held == key) return slot;
    }
    store_shared(is_full, Id{1});
    return 0;
  }
};

template <class Counts>
struct Tallied {
  Word key;
  Counts counts;
};

template <class Counts, int sets, int ways>
class TallyCache {
 public:
  VOXSPAN_INLINE TallyCache(const KeySlots& slots, Counts* counts, const KeySlots& names)
      : slots_(slots), counts_(counts), names_(names) {
    for (Tallied<Counts>& entry : entries_) entry.key = 0;
  }

  VOXSPAN_INLINE Counts& operator[](Word key) {
    Tallied<Counts>* const set = entries_ + (sets == 1 ? 0 : scrambled(key) % sets * ways);
    for (int way = 0; way < ways; ++way) {
      if (set[way].key == key) return set[way].counts;
    }
    Tallied<Counts>& oldest = set[misses_++ % ways];
    hand_on(oldest);
    oldest = {key, {}};
    return oldest.counts;
  }

  template <class Add>
  VOXSPAN_INLINE void add(Word key, const Add& add_to) {
    add_to((*this)[key]);
  }

  /// Half a key that stands for a whole one, and is not 0.
  [[nodiscard]] VOXSPAN_INLINE Id name_of(Word key) const { return names_.slot_of(key) + 1; }

  VOXSPAN_INLINE void flush() {
    for (const Tallied<Counts>& entry : entries_) hand_on(entry);
  }

 private:
  VOXSPAN_INLINE void hand_on(const Tallied<Counts>& entry) const {
    if (entry.key != 0) fold(counts_[slots_.slot_of(entry.key)], entry.counts, Atomically<true>{});
  }

  KeySlots slots_;
  Counts* counts_;
  KeySlots names_;
  unsigned misses_ = 0;
  Tallied<Counts> entries_[sets * ways];
};

/// Stands in for a cache, to find out whether there is anything to count.
struct Probe {
  bool is_asked = false;

  template <class Add>
  VOXSPAN_INLINE void add(Word /*key*/, const Add& /*add_to*/) {
    is_asked = true;
  }
};

/// Stands in for one too, and counts only for the least key above `done`. That stays in registers,
/// and a GPU's threads then all go to their caches at the same place.
template <class Counts>
struct NextKey {
  Word done;
  Tallied<Counts> least{all_bits, {}};
  bool has_more = false;

  template <class Add>
  VOXSPAN_INLINE void add(Word key, const Add& add_to) {
    if (key <= done) return;
    has_more |= key != least.key && least.key != all_bits;
    if (key < least.key) least = {key, {}};
    if (key == least.key) add_to(least.counts);
  }
};

/// Few words of a sparse Count have anything to count, and a GPU's other threads would wait for
/// them. So it first lists the lanes of words that have.
inline constexpr Lanes sparse_lanes{2};

template <class Count>
struct ProbeLanes {
  Count count;
  Grid grid;
  Index first_word;
  std::uint8_t* has_any;

  KOKKOS_INLINE_FUNCTION void operator()(Index lane) const {
    constexpr Lanes lanes = sparse_lanes;
    Probe probe;
    count(Place::of(grid, first_word + lanes.strip_of(lane)), probe, lanes.bits_of(lane));
    has_any[lane] = probe.is_asked ? 1 : 0;
  }
};

template <class Counts, class Count>
struct TallyKernel {
  static constexpr int strip_rows = 16;

  Count count;
  Grid grid;
  KeySlots slots;
  Counts* counts;
  KeySlots names;
  /// Of words if the kernels work in blocks or the count is sparse, and else of strips.
  Range band;
  /// For a sparse count.
  const Id* lanes = nullptr;
  Index lane_count = 0;
  Index threads = 0;

  static Index units_in(const Grid& grid) {
    return work_in_blocks() || Count::is_sparse ? grid.words() : Strips{strip_rows}.count(grid);
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    if (load_shared(slots.is_full) != 0) return;
    TallyCache<Counts, 1, 4> cache(slots, counts, names);
    if constexpr (Count::is_sparse) {
      constexpr Lanes cut = sparse_lanes;
      for (Index i = thread; i < lane_count; i += threads) {
        const Place place = Place::of(grid, band.begin + cut.strip_of(lanes[i]));
        for (NextKey<Counts> next{0};; next = {next.least.key}) {
          count(place, next, cut.bits_of(lanes[i]));
          fold(cache[next.least.key], next.least.counts, Plainly{});
          if (!next.has_more) break;
        }
      }
    } else {
      Strips{strip_rows}.walk(grid, band.begin + thread,
                              [&](const Place& place) { count(place, cache); });
    }
    cache.flush();
  }

  /// A part at a time, which bounds the list.
  void run_sparse(const char* label) const {
    // More would only queue for the same few keys, as between phases.
    constexpr Index most_threads = Index{1} << 20U;
    const auto affordable = static_cast<Index>(kernel_budget().room() / 256);
    const Index part = std::clamp<Index>(affordable, 1024, Index{1} << 24U);
    for (TallyKernel own = *this; !own.band.empty(); own.band.begin += part) {
      const DeviceArray<std::uint8_t> has_any(
          sparse_lanes.threads_for(std::min(part, own.band.size())));
      for_each("voxspan::relate::probe", has_any.size(),
               ProbeLanes<Count>{count, grid, own.band.begin, has_any.data()});
      const DeviceArray<Id> listed = list_marked(has_any.data(), has_any.size());
      if (listed.size() == 0) continue;
      own.lanes = listed.data();
      own.lane_count = listed.size();
      own.threads = std::min(listed.size(), most_threads);
      for_each(label, own.threads, own);
    }
  }

  void run_block(Range words) const {
    const Count own = count;  // So that its stores cannot alias its members.
    TallyCache<Counts, 1024, 1> cache(slots, counts, names);
    for (Place place = Place::of(grid, words.begin);
         place.word < words.end && load_shared(slots.is_full) == 0; place.to_next_word(grid)) {
      own(place, cache);
    }
    cache.flush();
  }

  void run(const char* label) const {
    if constexpr (on_host) {
      if (work_in_blocks()) {
        const Index blocks = block_count(band.size(), 1024);
        return for_each_block(label, blocks, [&](Index block) {
          const Range own = even_share(band.size(), blocks, block);
          with_bit_instructions([&] { run_block({band.begin + own.begin, band.begin + own.end}); });
        });
      }
    }
    if constexpr (Count::is_sparse) {
      run_sparse(label);
    } else {
      for_each(label, band.size(), *this);
    }
  }
};

struct IsTaken {
  const Word* keys;
  KOKKOS_INLINE_FUNCTION bool operator()(Index slot) const { return keys[slot] != 0; }
};

template <class Counts>
struct ListTaken {
  const Word* keys;
  const Counts* counts;
  /// Null to count them only.
  Tallied<Counts>* list;

  KOKKOS_INLINE_FUNCTION void operator()(Index slot, Index place) const {
    if (list != nullptr) list[place] = {keys[slot], counts[slot]};
  }
};

template <class Counts>
struct Tallies {
  Buffer<Tallied<Counts>> all;
  /// What each name stands for, from name 1 on.
  Buffer<Word> named;
};

/// Nothing if the keys of the band do not fit into so many slots.
template <class Counts, class Count>
std::optional<Tallies<Counts>> tally_band(const char* label, const Grid& grid, const Count& count,
                                          Range band, Index slots) {
  const auto keys = DeviceArray<Word>::zeros(slots);
  const auto counts = DeviceArray<Counts>::zeros(slots);
  const auto named = DeviceArray<Word>::zeros(Count::gives_names ? slots : 0);
  const auto is_full = DeviceArray<Id>::zeros(1);
  const auto last = static_cast<Id>(slots - 1);
  TallyKernel<Counts, Count>{count,
                             grid,
                             {keys.data(), last, is_full.data()},
                             counts.data(),
                             {named.data(), last, is_full.data()},
                             band}
      .run(label);
  if (download(is_full)[0] != 0) return std::nullopt;

  const auto list_into = [&](Tallied<Counts>* list) {
    return compact_indices(kernel_space(), label, slots, IsTaken{keys.data()},
                           ListTaken<Counts>{keys.data(), counts.data(), list});
  };
  const Index taken = list_into(nullptr);
  if (kernels_on_host()) {
    Buffer<Tallied<Counts>> list(static_cast<std::size_t>(taken));
    list_into(list.data());
    return {{std::move(list), download(named)}};
  }
  const DeviceArray<Tallied<Counts>> list(taken);
  list_into(list.data());
  return {{download(list), download(named)}};
}

/// Calls count(place, cache) for each word, and take(tallies) for each band that has any.
template <class Counts, class Count, class Take>
void tally_by_key(const char* label, const Grid& grid, Index expected_keys, const Count& count,
                  const Take& take) {
  // The first holds the keys of any one strip. A GPU needs wide bands to be kept busy.
  constexpr Word always_affordable = Word{1} << 15U;
  const Word most_useful = Word{1} << (kernels_on_host() ? 17U : 22U);
  const auto most_slots = static_cast<Index>(std::bit_floor(std::clamp<Word>(
      kernel_budget().room() / 8 / sizeof(Counts), always_affordable, most_useful)));
  Index slots =
      std::min(most_slots, static_cast<Index>(std::bit_ceil<Word>(2 * expected_keys + 256)));
  const Index units = TallyKernel<Counts, Count>::units_in(grid);
  // A band that overflows is wasted work, so the first is cut to the keys that are expected.
  Index at_once = divide_up(units, 1 + expected_keys / 2 / slots);
  for (Index done = 0; done < units;) {
    const Range band{done, std::min(done + at_once, units)};
    if (const auto found = tally_band<Counts>(label, grid, count, band, slots)) {
      if (!found->all.empty()) take(*found);
      if (4 * std::ssize(found->all) < slots) at_once = 2 * band.size();
      done = band.end;
    } else if (slots < most_slots) {
      slots *= 2;
    } else {
      VOXSPAN_ASSERT(band.size() > 1);
      at_once = divide_up(band.size(), 4);
    }
  }
}

}  // namespace voxspan::relate
