#pragma once

// Networks of conductances, as kernels see them. A node's ground is its conductance to whatever is
// held at 0, such as the sample's ends. The multigrid takes any graph that has
//
//   lanes, Value                 how many problems it holds, and Floats of that many
//   for_each_edge(node, visit)   calls visit(side, other node, conductance). One may lead to the
//                                node itself, which spares a branch where there is none
//   ground(node)
//   outflow(node, potentials)    what leaves the node. It is made of differences, so that a good
//                                conductor's large terms cannot drown a poor one's
//   unknowns_of(node, value)     the value, with 0 in the lanes in which the node is held at 0

#include "core/label/slab.hpp"
#include "core/transport/floats.hpp"

namespace voxspan::transport {

inline constexpr Id no_node = ~Id{0};

/// Below and above along z, then y, then x.
inline constexpr int sides = 6;

/// In pairs, so that few additions wait for others.
template <class Value>
VOXSPAN_INLINE Value sum_of(const Value (&flows)[sides], const Value& to_ground) {
  return ((flows[0] + flows[1]) + (flows[2] + flows[3])) + ((flows[4] + flows[5]) + to_ground);
}

/// Which voxels meet at their faces. Nodes are numbered in raster order.
struct VoxelLinks {
  /// On the four sides along z and y.
  struct alignas(16) Beside {
    Id nodes[4];
  };
  /// The node itself stands for a neighbour that is not there.
  struct Around {
    Id nodes[sides];

    [[nodiscard]] VOXSPAN_INLINE Id lower(Index axis) const { return nodes[2 * axis]; }
    [[nodiscard]] VOXSPAN_INLINE Id upper(Index axis) const { return nodes[2 * axis + 1]; }
  };
  enum Flag : std::uint8_t { has_left = 1, has_right = 2, wraps = 4, at_inlet = 8, at_outlet = 16 };

  const Beside* beside = nullptr;
  const std::uint8_t* flags = nullptr;
  Grid grid{};
  /// The first node of each word.
  const Id* first = nullptr;

  [[nodiscard]] VOXSPAN_INLINE Around around(Index node) const {
    const auto own = static_cast<Id>(node);
    const Beside round = beside[node];
    const unsigned flag = flags[node];
    Id left = own - (flag & has_left);
    Id right = own + (flag & has_right) / 2;
    if ((flag & wraps) != 0) [[unlikely]] {
      const Id other = across_wrap(own);
      left = other > own ? other : left;
      right = other < own ? other : right;
    }
    return {{round.nodes[0], round.nodes[1], round.nodes[2], round.nodes[3], left, right}};
  }

  [[nodiscard]] VOXSPAN_INLINE bool is(unsigned flag, Index node) const {
    return (flags[node] & flag) != 0;
  }

 private:
  /// The other end of the node's row. It is searched for, since few nodes need it.
  [[nodiscard]] VOXSPAN_INLINE Id across_wrap(Id node) const {
    Index row = 0;
    for (Index end = grid.rows(); end - row > 1;) {
      const Index middle = (row + end) / 2;
      (first[middle * grid.row_words] <= node ? row : end) = middle;
    }
    const Id begin = first[row * grid.row_words];
    return node == begin ? first[(row + 1) * grid.row_words] - 1 : begin;
  }
};

template <int n>
struct Edge {
  Id to;
  Floats<n> conductance;
};

/// A node of a coarser level. Most have a neighbour on each side at most, and a loop of fixed
/// length is never mispredicted. Any further edges are in a list.
template <int n>
struct alignas(16) Row {
  Id to[sides];
  Id first_further;
  Id further;
  Halves<n> conductances[sides];
  Floats<n> ground;

  VOXSPAN_INLINE void keep(const Floats<n> (&sums)[sides]) {
    VOXSPAN_UNROLL
    for (int side = 0; side < sides; ++side) conductances[side] = Halves<n>::of(sums[side]);
  }
};

template <int n>
struct AggregateGraph {
  static constexpr int lanes = n;
  using Value = Floats<n>;

  const Row<n>* rows;
  const Edge<n>* further;

  template <class Visit>
  VOXSPAN_INLINE void for_each_edge(Index node, const Visit& visit) const {
    const Row<n> row = rows[node];
    VOXSPAN_UNROLL
    for (int side = 0; side < sides; ++side)
      visit(side, row.to[side], row.conductances[side].widened());
    for (Id i = row.first_further; i < row.first_further + row.further; ++i) {
      visit(0, further[i].to, further[i].conductance);
    }
  }

  [[nodiscard]] VOXSPAN_INLINE Value ground(Index node) const { return rows[node].ground; }

  [[nodiscard]] VOXSPAN_INLINE Value outflow(Index node, const Value* potentials) const {
    const Value own = potentials[node];
    const Row<n> row = rows[node];
    Value flows[sides];
    VOXSPAN_UNROLL
    for (int side = 0; side < sides; ++side) {
      flows[side] = row.conductances[side].widened() * (own - potentials[row.to[side]]);
    }
    Value sum = sum_of(flows, row.ground * own);
    for (Id i = row.first_further; i < row.first_further + row.further; ++i) {
      sum += further[i].conductance * (own - potentials[further[i].to]);
    }
    return sum;
  }

  /// A lane without an unknown has no conductance, so its value does no harm.
  static VOXSPAN_INLINE Value unknowns_of(Index /*node*/, const Value& value) { return value; }
};

}  // namespace voxspan::transport
