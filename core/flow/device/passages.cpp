// How easily the fluid passes each face: the W of Darcy's law G' W G. It is near A^-1 1, what a
// face passes if all are pushed alike. That is too much for a hole between wide pores, whose fluid
// drags it along, so the drag of the face's own walls limits it. One cycle of a multigrid whose
// pressure has no use yet gives A^-1 1 well enough.

#include "core/flow/passages.hpp"

#include "core/transport/device/multigrid.hpp"

namespace voxspan::flow {
namespace passing {

struct PushAll {
  Blocks blocks;
  Unknowns* sources;
  transport::cycling::FirstSweep<4> first_sweep;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    sources[node] = blocks.unknowns_of(node, {1.F, 1.F, 1.F, 0.F});
    first_sweep(node, sources[node]);
  }
};

struct FindPassages {
  /// These needed the fewest iterations, on rock and in wide pores.
  static constexpr float share = 0.5F;
  static constexpr float grip = 0.3F;

  transport::cycling::LastSweep<Blocks> last_sweep;
  int axis;
  Unknowns* passages;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const Stencil<float>& stencil = *last_sweep.graph.equations.stencil;
    const Surroundings round = last_sweep.graph.equations.surroundings[node];
    const Unknowns resistance = 1 / largest(last_sweep(node), last_sweep.damping[node].widened()) +
                                grip * stencil.drag_of(round, 0);
    Unknowns found =
        stencil.areas * stencil.areas * stencil.of(round).unknowns * (share / resistance);
    // The faces at the ends are half a voxel from their pressures.
    if ((round.kind & Surroundings::at_an_end) != 0) {
      const Unknowns across = stencil.ones(1 << axis) * found;
      found += across;
      if ((round.kind & Surroundings::at_inlet) != 0) found.at[pressure] = 2 * across.sum();
    }
    passages[node] = found;
  }
};

}  // namespace passing

DeviceArray<Unknowns> find_passages(Ranks& ranks, transport::VoxelNodes& voxels,
                                    const System& system) {
  using namespace transport;
  constexpr auto label = "voxspan::flow::passages";
  const Nodes& nodes = voxels.nodes();
  const DeviceArray<Unknowns> closed = filled_for_nodes<Unknowns>(nodes.with_ghosts());
  const Blocks blocks{system.rounded(), closed.data()};
  Multigrid<Blocks> multigrid(ranks, nodes, blocks, voxels.cells());
  const DeviceArray<Unknowns> sources(nodes.count);
  DeviceArray<Unknowns> passages(nodes.with_ghosts());
  for_each_node(label, nodes.count,
                passing::PushAll{blocks, sources.data(), multigrid.first_sweep()});
  for_each_node(label, nodes.count,
                passing::FindPassages{multigrid.last_sweep(sources.data(), passages.data()),
                                      static_cast<int>(voxels.axis()), passages.data()});
  nodes.fill_ghosts(ranks, passages);
  return passages;
}

}  // namespace voxspan::flow
