#pragma once

// From one level to the next. Nodes in one cell that strong edges join become an aggregate, so
// aggregates follow the pores and never bridge a wall or a poor conductor. The conductance between
// two aggregates is the sum of the edges between them: the Galerkin product for potentials that
// are constant on each.

#include <stdexcept>

#include "core/label/forest.hpp"
#include "core/support/check.hpp"
#include "core/transport/device/loops.hpp"
#include "core/transport/level.hpp"

namespace voxspan::transport::coarsening {

/// An edge is strong for a node if it has this share of the node's strongest. Between aggregates a
/// throat shows only as a narrower face, so they ask for more.
inline constexpr float strong_between_voxels = 0.1F;
inline constexpr float strong_between_aggregates = 0.45F;
/// A node whose ground is this many times its edges is solved by smoothing alone.
inline constexpr float held_by_ground = 4;
inline constexpr float jacobi_weight = 0.9F;

/// The last lane decides, since only flow's pressure varies much or reaches far. The others count
/// where it has no edge.
template <int n>
VOXSPAN_INLINE float strength_of(const Floats<n>& conductance) {
  float most = conductance.at[n - 1];
  VOXSPAN_UNROLL
  for (int lane = 0; lane < n - 1; ++lane) {
    most = most > 1e-6F * conductance.at[lane] ? most : 1e-6F * conductance.at[lane];
  }
  return most;
}

/// Gives each node a tree of its own, its factor in Jacobi's method, and its strongest edge, or 0
/// if it is held by its ground.
template <class Graph>
struct WeighNodes {
  using Value = typename Graph::Value;

  Graph graph;
  Forest forest;
  float* strongest;
  Halves<Graph::lanes>* damping;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    Value most{};
    Value all{};
    graph.for_each_edge(node, [&](int /*side*/, Id other, const Value& conductance) {
      const Value real = one_if(other != node) * conductance;
      all += real;
      most = largest(most, real);
    });
    const Value ground = graph.ground(node);
    bool is_held = true;
    VOXSPAN_UNROLL
    for (int lane = 0; lane < Graph::lanes; ++lane) {
      is_held &= ground.at[lane] >= held_by_ground * all.at[lane];
    }
    damping[node] = Halves<Graph::lanes>::of(jacobi_weight / (ground + all));
    strongest[node] = one_if(!is_held) * strength_of(most);
    forest.set_parent(static_cast<Id>(node), static_cast<Id>(node));
  }
};

/// Joins along edges that are strong for both ends. A node without any hangs on one neighbour,
/// so a poor conductor never ties two good ones together.
template <class Graph>
struct JoinNodes {
  Graph graph;
  Index count;
  const Site* sites;
  Site common_bits;
  float strong_share;
  const float* strongest;
  Forest forest;

  KOKKOS_INLINE_FUNCTION void operator()(Index index) const {
    const auto node = static_cast<Id>(index);
    if (strongest[node] == 0) return;
    const Site own = sites[node];
    bool is_joined = false;
    Id best = no_node;
    float best_strength = 0;
    graph.for_each_edge(node,
                        [&](int /*side*/, Id other, const typename Graph::Value& conductance) {
                          // An edge to a later node matters only to one that is still alone.
                          if (other >= (is_joined ? node : count) || other == node) return;
                          if (((own ^ sites[other]) & common_bits) != 0) return;
                          const float strength = strength_of(conductance);
                          if (strength < strong_share * strongest[node] || strongest[other] == 0)
                            return;
                          if (strength >= strong_share * strongest[other]) {
                            is_joined = true;
                            if (other < node) forest.unite(node, other);
                          } else if (strength > best_strength) {
                            best = other;
                            best_strength = strength;
                          }
                        });
    if (!is_joined && best != no_node) forest.unite(node, best);
  }
};

struct Plant {
  Forest forest;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    forest.set_parent(static_cast<Id>(node), static_cast<Id>(node));
  }
};

struct IsRoot {
  Forest forest;
  const float* strongest;

  KOKKOS_INLINE_FUNCTION Id operator()(Index node) const {
    return Id{forest.parent(static_cast<Id>(node)) == node} & Id{strongest[node] != 0};
  }
};

struct NumberRoot {
  IsRoot is_root;
  Id* of_node;

  /// Any other node gets no_node.
  KOKKOS_INLINE_FUNCTION void operator()(Index node, Id before) const {
    of_node[node] = before | (is_root(node) - 1);
  }
};

/// Calls visit(side, aggregate, conductance) for every edge of an aggregate's children.
template <class Graph>
struct ChildEdges {
  Graph graph;
  const Id* of_node;
  const Id* first_child;
  const Id* children;

  /// Returns their ground.
  template <class Visit>
  VOXSPAN_INLINE typename Graph::Value operator()(Index aggregate, const Visit& visit) const {
    typename Graph::Value ground{};
    for (Id i = first_child[aggregate]; i < first_child[aggregate + 1]; ++i) {
      ground += graph.ground(children[i]);
      graph.for_each_edge(children[i], [&](int side, Id other, const typename Graph::Value& edge) {
        if (of_node[other] == no_node) {
          ground += edge;
        } else {
          visit(side, of_node[other], edge);
        }
      });
    }
    return ground;
  }
};

/// The first neighbour on each side takes that place in the row. Edges to others are only counted.
template <class Graph>
struct SumEdges {
  ChildEdges<Graph> edges;
  Row<Graph::lanes>* rows;

  KOKKOS_INLINE_FUNCTION void operator()(Index index) const {
    const auto aggregate = static_cast<Id>(index);
    Row<Graph::lanes> row{};
    typename Graph::Value sums[sides]{};
    for (Id& other : row.to) other = aggregate;
    row.ground = edges(aggregate, [&](int side, Id other, const typename Graph::Value& edge) {
      row.to[side] = row.to[side] == aggregate ? other : row.to[side];
      const int leaves = other != aggregate;
      const int has_place = row.to[side] == other;
      sums[side] += one_if((leaves & has_place) != 0) * edge;
      row.further += static_cast<Id>(leaves & (1 - has_place));
    });
    row.keep(sums);
    rows[aggregate] = row;
  }
};

/// Adds up those, in free places of the row and then in the room that was counted for them.
template <class Graph>
struct SumFurtherEdges {
  ChildEdges<Graph> edges;
  Row<Graph::lanes>* rows;
  Edge<Graph::lanes>* further;

  KOKKOS_INLINE_FUNCTION void operator()(Index aggregate) const {
    Row<Graph::lanes>& row = rows[aggregate];
    if (row.further == 0) return;
    Edge<Graph::lanes>* const list = further + row.first_further;
    Id listed = 0;
    typename Graph::Value sums[sides]{};
    edges(aggregate, [&](int side, Id other, const typename Graph::Value& edge) {
      if (other == aggregate) return;
      int place = other == row.to[side] ? side : -1;
      for (int i = 0; i < sides; ++i) {
        if (row.to[i] == other || (place < 0 && row.to[i] == aggregate)) place = i;
      }
      if (place >= 0) {
        row.to[place] = other;
        sums[place] += edge;
        return;
      }
      Id at = 0;
      while (at < listed && list[at].to != other) ++at;
      if (at == listed) list[listed++] = {other, {}};
      list[at].conductance += edge;
    });
    row.keep(sums);
    // The neighbour may have the same edge in its row, and both must agree.
    for (Id at = 0; at < listed; ++at) {
      list[at].conductance = Halves<Graph::lanes>::of(list[at].conductance).widened();
    }
    VOXSPAN_ASSERT(listed <= row.further);
    row.further = listed;
  }
};

template <int n>
struct RoomForFurther {
  Row<n>* rows;

  KOKKOS_INLINE_FUNCTION Index operator()(Index node) const { return rows[node].further; }
  KOKKOS_INLINE_FUNCTION void operator()(Index node, Index before) const {
    rows[node].first_further = static_cast<Id>(before);
  }
};

template <class Graph>
void sum_edges(const Graph& graph, const Aggregates& found, CoarseLevel<Graph::lanes>& level) {
  constexpr auto label = "voxspan::transport::edges";
  const ChildEdges<Graph> edges{graph, found.of_node.data(), found.first_child.data(),
                                found.children.data()};
  level.rows = DeviceArray<Row<Graph::lanes>>(found.count);
  for_each_node(label, found.count, SumEdges<Graph>{edges, level.rows.data()});
  const RoomForFurther<Graph::lanes> room{level.rows.data()};
  const Index further = transform_exclusive_scan(kernel_space(), label, found.count, room, room);
  if (further > no_node) throw std::length_error("a solver has too many edges. Use more ranks");
  level.further = DeviceArray<Edge<Graph::lanes>>(further);
  for_each_node(label, found.count,
                SumFurtherEdges<Graph>{edges, level.rows.data(), level.further.data()});
}

template <int n>
struct Coarsened {
  CoarseLevel<n> level;
  Aggregates aggregates;
  /// For the finer level's nodes.
  DeviceArray<Halves<n>> damping;
  /// The nodes of the finer level and of the new one, on all ranks.
  std::array<Index, 2> totals{};
};

/// Collective. Grows the cells until the level is small enough to gain more than it costs. Growing
/// them twice makes it much poorer, so one of `few` nodes need not shrink as much.
template <class Graph>
Coarsened<Graph::lanes> coarsen(Ranks& ranks, const Nodes& nodes, const Graph& graph, Cells& cells,
                                Index few) {
  constexpr auto label = "voxspan::transport::aggregate";
  constexpr int most_growths = 3;
  constexpr float strong_share = std::is_same_v<Graph, AggregateGraph<Graph::lanes>>
                                     ? strong_between_aggregates
                                     : strong_between_voxels;
  Coarsened<Graph::lanes> made;
  Aggregates& found = made.aggregates;
  found.of_node = DeviceArray<Id>(nodes.with_ghosts());
  made.damping = DeviceArray<Halves<Graph::lanes>>(nodes.count);
  {
    const DeviceArray<Id> parents(nodes.count);
    const DeviceArray<float> strongest(nodes.count);
    const Forest forest{parents.data()};
    const IsRoot is_root{forest, strongest.data()};
    for_each_node(label, nodes.count,
                  WeighNodes<Graph>{graph, forest, strongest.data(), made.damping.data()});
    for (int growth = 0; growth < most_growths; ++growth) {
      cells.grow();
      if (growth > 0) for_each_node(label, nodes.count, Plant{forest});
      for_each_node(label, nodes.count,
                    JoinNodes<Graph>{graph, nodes.count, nodes.sites.data(), cells.common_bits(),
                                     strong_share, strongest.data(), forest});
      found.count = transform_exclusive_scan(kernel_space(), label, nodes.count, is_root,
                                             NumberRoot{is_root, found.of_node.data()});
      made.totals = {nodes.count, found.count};
      ranks.sum(made.totals);
      const double least_shrinking = made.totals[1] <= few ? 1.5 : 3;
      if (static_cast<double>(made.totals[0]) >=
          least_shrinking * static_cast<double>(made.totals[1]))
        break;
    }
    made.level.nodes = nodes_of_aggregates(ranks, nodes, parents.data(),
                                           reinterpret_cast<Id*>(strongest.data()), found);
  }
  sum_edges(graph, found, made.level);
  return made;
}

}  // namespace voxspan::transport::coarsening
