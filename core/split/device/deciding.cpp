// Of the saddles that a seam leaves open, few can ever decide anything: the first between each two
// regions, if one of them may still cross it. Persistent regions count as one, since whatever joins
// one is persistent too. Threads find those in one hash table, by the pair of regions.

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/primitives/compact.hpp"
#include "core/split/settle.hpp"

namespace voxspan::split {
namespace on_device {

struct FirstSaddle {
  std::uint64_t regions;
  Height height;
  /// The complement, so that zero bytes are no saddle yet.
  std::uint64_t not_basins;
};

/// Finds the highest saddle between each two regions, and notes each saddle's slot.
struct FindFirstSaddles {
  static constexpr Id no_slot = ~Id{0};

  const Id* roots;
  const Height* heights;
  const State* states;
  NeckRule rule;
  const Saddle* saddles;
  FirstSaddle* table;
  std::uint64_t slots;
  /// Times 2^32.
  std::uint64_t slots_per_basin;
  Id* slot_of_saddle;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Saddle saddle = saddles[i];
    const auto if_open = [&](Id basin) {
      return (states[roots[basin]] & open) != 0 ? roots[basin] : 0;
    };
    const auto may_cross = [&](Id root) {
      return root != 0 && !rule.holds_out(heights[root], saddle.height);
    };
    const Id a = if_open(saddle.first());
    const Id b = if_open(saddle.second());
    slot_of_saddle[i] = no_slot;
    if (!may_cross(a) && !may_cross(b)) return;
    const std::uint64_t slot = slot_of(Saddle::between(a, b, 0));
    slot_of_saddle[i] = static_cast<Id>(slot);
    atomic_extreme<true>(&table[slot].height, saddle.height);
  }

  /// Saddles and basins both come roughly in raster order. So the first tries are at a place that
  /// rises with a basin, and is still in the cache. Such places fill up, so the next ones jump.
  [[nodiscard]] VOXSPAN_INLINE std::uint64_t slot_of(const Saddle& pair) const {
    constexpr unsigned near_tries = 4;
    constexpr unsigned jumps = 64;
    const std::uint64_t regions = pair.basins;
    std::uint64_t mixed = scrambled(regions ^ regions >> 29U);
    std::uint64_t at = (pair.second() * slots_per_basin >> 32U) + (mixed >> 27U);
    for (unsigned tries = 0;; ++at, ++tries) {
      if (tries >= near_tries && tries < jumps) {
        mixed = scrambled(mixed + regions);
        at = mixed * slots >> 32U;
      }
      if (at >= slots) at = 0;
      std::uint64_t held = load_shared(&table[at].regions);
      if (held == 0) held = compare_and_swap(&table[at].regions, 0, regions);
      if (held == 0 || held == regions) return at;
    }
  }
};

}  // namespace on_device

Index keep_deciding(const Regions& regions, const Saddle* saddles, Index count,
                    const NeckRule& rule, Saddle* to) {
  using on_device::FindFirstSaddles;
  if (count == 0) return 0;
  const auto firsts = DeviceArray<on_device::FirstSaddle>::zeros(count + count / 4 + 1);
  const DeviceArray<Id> found(count);
  on_device::FirstSaddle* const table = firsts.data();
  Id* const slot_of = found.data();
  const auto slots = static_cast<std::uint64_t>(firsts.size());
  for_each(
      "voxspan::split::first_saddles", count,
      FindFirstSaddles{regions.roots.data(), regions.heights.data(), regions.states.data(), rule,
                       saddles, table, slots,
                       (slots << 32U) / static_cast<std::uint64_t>(regions.roots.size()), slot_of},
      fewest_items);
  for_each(
      "voxspan::split::earliest_first_saddles", count,
      KOKKOS_LAMBDA(Index i) {
        if (slot_of[i] == FindFirstSaddles::no_slot) return;
        on_device::FirstSaddle& first = table[slot_of[i]];
        if (first.height == saddles[i].height)
          atomic_extreme<true>(&first.not_basins, ~saddles[i].basins);
      },
      fewest_items);
  return compact_indices(
      kernel_space(), "voxspan::split::list_first_saddles", firsts.size(),
      KOKKOS_LAMBDA(Index at) { return table[at].regions != 0; },
      KOKKOS_LAMBDA(Index at, Index place) {
        to[place] = Saddle{~table[at].not_basins, table[at].height};
      });
}

}  // namespace voxspan::split
