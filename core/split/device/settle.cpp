// Borůvka's rounds: each region finds its highest saddle and crosses it unless its peak holds out
// there. Then the chains of crossings are shortened to roots, and the saddles that no longer lie
// between two regions are dropped. The regions that can still move halve in each round.

#include "core/split/settle.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/primitives/compact.hpp"

namespace voxspan::split {
namespace on_device {

/// One round, in which every region crosses at most one saddle.
struct Round {
  Id* roots;
  Height* heights;
  State* states;
  Index basins;
  /// For each region: its first saddle, and the region beyond it if it crosses.
  Saddle* firsts;
  Id* beyond;

  void find_first_saddles(const Saddle* saddles, Index count) const {
    const Round own = *this;
    for_each(
        "voxspan::split::clear", basins,
        KOKKOS_LAMBDA(Index basin) {
          own.firsts[basin] = Saddle{all_bits, 0};
        },
        fewest_items);
    for_each(
        "voxspan::split::highest_saddle", count,
        KOKKOS_LAMBDA(Index i) {
          const Saddle saddle = saddles[i];
          atomic_extreme<true>(&own.firsts[own.roots[saddle.first()]].height, saddle.height);
          atomic_extreme<true>(&own.firsts[own.roots[saddle.second()]].height, saddle.height);
        },
        fewest_items);
    for_each(
        "voxspan::split::earliest_saddle", count,
        KOKKOS_LAMBDA(Index i) {
          const Saddle saddle = saddles[i];
          Saddle& a = own.firsts[own.roots[saddle.first()]];
          Saddle& b = own.firsts[own.roots[saddle.second()]];
          if (a.height == saddle.height) atomic_extreme<false>(&a.basins, saddle.basins);
          if (b.height == saddle.height) atomic_extreme<false>(&b.basins, saddle.basins);
        },
        fewest_items);
  }

  void cross(const NeckRule& rule) const {
    const Round own = *this;
    for_each(
        "voxspan::split::decide", basins,
        KOKKOS_LAMBDA(Index basin) {
          const Saddle first = own.firsts[basin];
          Id to = static_cast<Id>(basin);
          if (first.height != 0 && own.states[basin] == 0) {
            if (rule.holds_out(own.heights[basin], first.height)) {
              own.states[basin] = persistent;
            } else {
              to ^= own.roots[first.first()] ^ own.roots[first.second()];
            }
          }
          own.beyond[basin] = to;
        },
        fewest_items);
    // Saddles are strictly ordered, so the only loops are of two regions that cross the same one.
    for_each(
        "voxspan::split::break_loops", basins,
        KOKKOS_LAMBDA(Index basin) {
          const Id to = load_shared(own.beyond + basin);
          if (to > basin && load_shared(own.beyond + to) == basin) {
            store_shared(own.beyond + basin, static_cast<Id>(basin));
          }
        },
        fewest_items);
    for_each(
        "voxspan::split::join", basins,
        KOKKOS_LAMBDA(Index basin) {
          const Id root = own.last_beyond(own.roots[basin]);
          if (root == own.roots[basin]) return;
          if (own.roots[basin] == basin)
            atomic_extreme<true>(own.heights + root, own.heights[basin]);
          own.roots[basin] = root;
        },
        fewest_items);
  }

  /// Halves the path on its way, as Forest::root does.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Id last_beyond(Id region) const {
    for (;;) {
      const Id next = load_shared(beyond + region);
      const Id after = load_shared(beyond + next);
      if (after == next) return next;
      store_shared(beyond + region, after);
      region = after;
    }
  }

  /// Copies the saddles that a region may cross in the next round, and returns their number. Sets
  /// `met` if any other may yet be crossed.
  Index keep_saddles(const Saddle* from, Index count, Saddle* to, Id* met) const {
    const Round own = *this;
    return compact_indices(
        kernel_space(), "voxspan::split::keep_saddles", count,
        KOKKOS_LAMBDA(Index i) {
          const Id a = own.roots[from[i].first()];
          const Id b = own.roots[from[i].second()];
          if (load_shared(met) == 0 && own.waits(a, b)) store_shared(met, Id{1});
          return (a != b) & ((own.states[a] == 0) | (own.states[b] == 0));
        },
        KOKKOS_LAMBDA(Index i, Index place) { to[place] = from[i]; });
  }

  /// The same for those others.
  Index keep_waiting(const Saddle* from, Index count, Saddle* to) const {
    const Round own = *this;
    return compact_indices(
        kernel_space(), "voxspan::split::keep_waiting", count,
        KOKKOS_LAMBDA(Index i) {
          return own.waits(own.roots[from[i].first()], own.roots[from[i].second()]);
        },
        KOKKOS_LAMBDA(Index i, Index place) { to[place] = from[i]; });
  }

  /// Whether neither region moves before the seams are settled, and one may then.
  [[nodiscard]] VOXSPAN_INLINE bool waits(Id a, Id b) const {
    return (a != b) & (states[a] != 0) & (states[b] != 0) &
           ((states[a] & states[b] & persistent) == 0);
  }
};

}  // namespace on_device

Regions Regions::one_for_each(DeviceArray<Height> heights) {
  const Index count = heights.size();
  Regions regions{DeviceArray<Id>(count), std::move(heights), DeviceArray<State>::zeros(count)};
  Id* const roots = regions.roots.data();
  for_each(
      "voxspan::split::own_roots", count,
      KOKKOS_LAMBDA(Index basin) { roots[basin] = static_cast<Id>(basin); }, fewest_items);
  return regions;
}

Index settle(Regions& regions, DeviceArray<Saddle>& saddles, const NeckRule& rule) {
  Index count = saddles.size();
  if (count == 0) return 0;
  const Index basins = regions.roots.size();
  const DeviceArray<Saddle> firsts(basins);
  const DeviceArray<Id> beyond(basins);
  const on_device::Round round{regions.roots.data(),  regions.heights.data(),
                               regions.states.data(), basins,
                               firsts.data(),         beyond.data()};
  // The saddles that wait for a seam gather at the end of their array, out of the rounds' way.
  DeviceArray<Saddle> other(count);
  Saddle* const end = saddles.data() + count;
  Saddle* waiting = end;
  for (Saddle *from = saddles.data(), *to = other.data(); count > 0; std::swap(from, to)) {
    round.find_first_saddles(from, count);
    round.cross(rule);
    const auto any_waits = DeviceArray<Id>::zeros(1);
    const Index kept = round.keep_saddles(from, count, to, any_waits.data());
    if (download(any_waits)[0] != 0) {
      const Index more = round.keep_waiting(from, count, to + kept);
      waiting -= more;
      // Within the first array the two places may overlap, and only the rest has to move.
      const Index moved = to == other.data() ? more : std::min(more, waiting - (to + kept));
      copy_on_device(waiting + (more - moved), to + kept, bytes_of<Saddle>(moved));
    }
    count = kept;
  }
  other = {};
  return keep_deciding(regions, waiting, end - waiting, rule, saddles.data());
}

}  // namespace voxspan::split
