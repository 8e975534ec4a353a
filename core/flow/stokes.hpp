#pragma once

// Stokes' equations on the staggered grid, as kernels see them. Lengths are in edges, and each
// equation is for a unit of volume.
//
// A node holds four unknowns: the velocities on the three lower faces of its voxel, and the
// pressure. The outlet's faces belong to a copy of the last plane, which has no other unknown.
// Whatever is no unknown, such as a face to a solid voxel, holds 0. So all three velocities have
// the voxels' own graph, and differ only in their grounds: the drag of the walls round each face.

#include "core/transport/graph.hpp"

namespace voxspan::flow {

using transport::sides;
using transport::VoxelLinks;

template <class Real>
using Four = transport::Floats<4, Real>;
using Unknowns = Four<float>;

/// The lane after those of the velocities along z, y and x.
inline constexpr int pressure = 3;
/// A bit for each of those.
inline constexpr int velocities = 7;

/// What sets a node's equations apart.
struct alignas(4) Surroundings {
  /// The bits below these say which lanes are unknowns.
  enum Kind : std::uint8_t { at_an_end = 16, at_inlet = 32 };
  /// Walls count up to 4 across each axis, and are the digits of a number.
  static constexpr int base = 5;
  static constexpr int cases = base * base * base;

  std::uint8_t walls[3];
  std::uint8_t kind;
};

/// What the nodes of one Surroundings::kind share.
template <class Real>
struct Traits {
  /// 1 in the lanes that are.
  Four<Real> unknowns;
  /// Of the neighbours across each axis. At the sample's ends a face's cell is half as long.
  Four<Real> weights[3];
  /// 1 for the lower faces that are not the inlet.
  Four<Real> inner;
  /// A mean pressure gradient of 1.
  Four<Real> force;
};

template <class Real>
struct Stencil {
  Traits<Real> kinds[2 * Surroundings::at_inlet];
  /// For each Surroundings::walls.
  Real drags[Surroundings::cases];
  /// The area of the upper face along each axis, or 0 if that lane's walls close it.
  Real exits[3][Surroundings::cases];
  Four<Real> areas;

  [[nodiscard]] VOXSPAN_INLINE Four<Real> drag_of(Surroundings node, Real on_pressure) const {
    return {drags[node.walls[0]], drags[node.walls[1]], drags[node.walls[2]], on_pressure};
  }
  [[nodiscard]] VOXSPAN_INLINE const Traits<Real>& of(Surroundings node) const {
    return kinds[node.kind];
  }
  /// 1 in the lanes whose bits are set.
  [[nodiscard]] VOXSPAN_INLINE Four<Real> ones(int lanes) const { return kinds[lanes].unknowns; }
};

/// The symmetric matrix [A G; G' 0], for the viscous drag A and the gradient G.
template <class Real>
struct Equations {
  VoxelLinks links;
  const Surroundings* surroundings;
  const Stencil<Real>* stencil;

  /// A node's rows times the vector that at(node) gives.
  template <class At>
  VOXSPAN_INLINE Four<Real> times(Index node, const At& at) const {
    const VoxelLinks::Around others = links.around(node);
    const Surroundings round = surroundings[node];
    const Four<Real> own = at(node);
    Four<Real> drag = stencil->drag_of(round, 0) * own;
    Four<Real> behind{};
    Real outflow = 0;
    VOXSPAN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Four<Real> below = at(others.lower(axis));
      const Four<Real> above = at(others.upper(axis));
      drag += stencil->of(round).weights[axis] * ((own - below) + (own - above));
      behind.at[axis] = below.at[pressure];
      outflow += stencil->exits[axis][round.walls[axis]] * above.at[axis] -
                 stencil->areas.at[axis] * own.at[axis];
    }
    const Four<Real> push = stencil->areas * (own.at[pressure] * stencil->ones(velocities) -
                                              behind * stencil->of(round).inner);
    return (drag + push - outflow * stencil->ones(1 << pressure)) * stencil->of(round).unknowns;
  }
};

/// What the preconditioner inverts, as a graph of core/transport/graph.hpp: A for the velocities,
/// and for the pressure Darcy's G' W G, where W is how easily the fluid passes a face.
struct Blocks {
  static constexpr int lanes = 4;
  using Value = Unknowns;

  Equations<float> equations;
  /// With ghosts: the pressure's conductance through each lower face, and to the inlet.
  const Value* passages;

  /// Also to the lanes of neighbours that are held at 0.
  template <class Visit>
  VOXSPAN_INLINE void for_each_face(Index node, const Visit& visit) const {
    const VoxelLinks::Around others = equations.links.around(node);
    const Value* const weights = equations.stencil->of(equations.surroundings[node]).weights;
    VOXSPAN_UNROLL
    for (int side = 0; side < sides; ++side) {
      const Id other = others.nodes[side];
      Value conductance = weights[side / 2];
      conductance.at[pressure] = passages[side % 2 == 0 ? node : other].at[side / 2];
      visit(side, other, conductance);
    }
  }

  template <class Visit>
  VOXSPAN_INLINE void for_each_edge(Index node, const Visit& visit) const {
    for_each_face(node, [&](int side, Id other, const Value& conductance) {
      visit(side, other, unknowns_of(node, unknowns_of(other, conductance)));
    });
  }

  [[nodiscard]] VOXSPAN_INLINE Value ground(Index node) const {
    Value sum = own_ground(node);
    for_each_face(node, [&](int /*side*/, Id other, const Value& conductance) {
      sum += conductance - unknowns_of(other, conductance);
    });
    return unknowns_of(node, sum);
  }

  [[nodiscard]] VOXSPAN_INLINE Value outflow(Index node, const Value* values) const {
    const Value own = values[node];
    Value flows[sides];
    for_each_face(node, [&](int side, Id other, const Value& conductance) {
      flows[side] = conductance * (own - values[other]);
    });
    return unknowns_of(node, transport::sum_of(flows, own_ground(node) * own));
  }

  [[nodiscard]] VOXSPAN_INLINE Value unknowns_of(Index node, const Value& value) const {
    return value * equations.stencil->of(equations.surroundings[node]).unknowns;
  }

 private:
  [[nodiscard]] VOXSPAN_INLINE Value own_ground(Index node) const {
    return equations.stencil->drag_of(equations.surroundings[node], passages[node].at[pressure]);
  }
};

}  // namespace voxspan::flow
