// What a level's nodes do whatever their conductances: fill ghosts, and become aggregates.

#include <algorithm>

#include "core/label/forest.hpp"
#include "core/ranks/neighbours.hpp"
#include "core/support/check.hpp"
#include "core/support/sort_distinct.hpp"
#include "core/transport/device/loops.hpp"
#include "core/transport/level.hpp"

namespace voxspan::transport {
namespace aggregating {

template <class T>
struct PickShown {
  const Id* below;
  const Id* above;
  Index count_below;
  const T* values;
  T* picked;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    picked[i] = values[i < count_below ? below[i] : above[i - count_below]];
  }
};

template <class T>
void fill_ghosts(Ranks& ranks, const Nodes& nodes, T* values) {
  const auto& [below, above] = nodes.borders;
  const Index shown = below.shown.size() + above.shown.size();
  if (nodes.outbox.bytes() < bytes_of<T>(shown)) {
    nodes.outbox = DeviceArray<std::byte>(static_cast<Index>(bytes_of<T>(shown)));
  }
  T* const picked = reinterpret_cast<T*>(nodes.outbox.data());
  for_each_node(
      "voxspan::transport::ghosts", shown,
      PickShown<T>{below.shown.data(), above.shown.data(), below.shown.size(), values, picked});
  T* const ghosts = values + nodes.count;
  swap_faces(ranks, FaceSwap::of(below.rank, picked, below.shown.size(), ghosts, below.ghosts),
             FaceSwap::of(above.rank, picked + below.shown.size(), above.shown.size(),
                          ghosts + below.ghosts, above.ghosts));
}

/// Shell's sort: most aggregates have a few children, but on a small level some have thousands.
KOKKOS_INLINE_FUNCTION void sort_in_place(Id* values, Id count) {
  Id gap = 1;
  while (gap < count / 9) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (Id next = gap; next < count; ++next) {
      const Id value = values[next];
      Id at = next;
      for (; at >= gap && values[at - gap] > value; at -= gap) values[at] = values[at - gap];
      values[at] = value;
    }
  }
}

/// Completes `of_node`, and lists each aggregate's children in ascending order.
DeviceArray<Site> list_children(const Nodes& nodes, Forest forest, Id* place, Aggregates& found) {
  constexpr auto label = "voxspan::transport::children";
  found.first_child = filled_for_nodes<Id>(found.count + 1);
  Id* const of_node = found.of_node.data();
  Id* const first = found.first_child.data();
  for_each_node(
      label, nodes.count, KOKKOS_LAMBDA(Index node) {
        const Id root = forest.root(static_cast<Id>(node));
        const Id aggregate = load_shared(of_node + root);
        store_shared(of_node + node, aggregate);
        if (aggregate != no_node) place[node] = atomic_add(first + aggregate, Id{1});
      });
  const auto offsets = as_view(first, found.count + 1);
  found.children = DeviceArray<Id>(exclusive_scan(kernel_space(), label, offsets, offsets));
  Id* const children = found.children.data();
  for_each_node(
      label, nodes.count, KOKKOS_LAMBDA(Index node) {
        if (of_node[node] != no_node)
          children[first[of_node[node]] + place[node]] = static_cast<Id>(node);
      });

  DeviceArray<Site> sites(found.count);
  Site* const coarse = sites.data();
  const Site* const fine = nodes.sites.data();
  for_each_node(
      label, found.count, KOKKOS_LAMBDA(Index aggregate) {
        const Id begin = first[aggregate];
        VOXSPAN_ASSERT(begin < first[aggregate + 1]);
        sort_in_place(children + begin, first[aggregate + 1] - begin);
        coarse[aggregate] = fine[children[begin]];
      });
  return sites;
}

Buffer<Id> distinct_aggregates(Buffer<Id> all) {
  std::erase(all, no_node);
  sort_distinct(all);
  return all;
}

/// Both sides of a border list the aggregates there in the same order.
void find_borders(Ranks& ranks, const Nodes& fine, const Aggregates& found, Nodes& coarse) {
  fine.fill_ghosts(ranks, found.of_node);
  // The outbox still holds the aggregates of the shown nodes.
  const Id* shown = reinterpret_cast<const Id*>(fine.outbox.data());
  Id* of_ghosts = found.of_node.data() + fine.count;
  for (std::size_t side = 0; side < 2; ++side) {
    const Border& border = fine.borders[side];
    Buffer<Id> theirs = download(of_ghosts, border.ghosts);
    const Buffer<Id> ghosts = distinct_aggregates(theirs);
    for (Id& aggregate : theirs) {
      if (aggregate == no_node) continue;
      aggregate = static_cast<Id>(coarse.with_ghosts() +
                                  (std::ranges::lower_bound(ghosts, aggregate) - ghosts.begin()));
    }
    copy_to_device(of_ghosts, theirs.data(), bytes_of<Id>(border.ghosts));
    coarse.borders[side] = {
        border.rank,
        DeviceArray<Id>::copy_of(distinct_aggregates(download(shown, border.shown.size()))),
        std::ssize(ghosts)};
    shown += border.shown.size();
    of_ghosts += border.ghosts;
  }
}

}  // namespace aggregating

void Nodes::fill_ghosts(Ranks& ranks, void* values, std::size_t bytes) const {
  if (members.size() == 1) return;
  const auto fill = [&]<class T>(T) {
    aggregating::fill_ghosts(ranks, *this, static_cast<T*>(values));
  };
  if (bytes == sizeof(Floats<4>)) return fill(Floats<4>{});
  with_unsigned_of_size(bytes, fill);
}

Nodes nodes_of_aggregates(Ranks& ranks, const Nodes& fine, Id* parents, Id* scratch,
                          Aggregates& found) {
  Nodes coarse{found.count,
               fine.members,
               fine.in_a_ring,
               {},
               aggregating::list_children(fine, {parents}, scratch, found)};
  if (fine.members.size() > 1) aggregating::find_borders(ranks, fine, found, coarse);
  return coarse;
}

}  // namespace voxspan::transport
