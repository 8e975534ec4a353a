// Finds the walls round each face. Across the flow through a face, its neighbour on one side lies
// between two voxels. If both are fluid, that is a plain edge. If both are solid, the wall is half
// a voxel away and grips twice as hard. With one of each it is as hard, or for smooth walls as an
// edge to 0. Where the graph already has an edge, that counts for one.

#include "core/flow/system.hpp"

#include "core/transport/device/loops.hpp"

namespace voxspan::flow {
namespace assembling {

using transport::Site;

/// A bit for each side on which a voxel has fluid.
struct FindFluid {
  VoxelLinks links;
  const Site* sites;
  transport::SiteCode code;
  int axis;
  /// The last plane before the outlet's faces, or -1.
  Index last;
  std::uint8_t* fluid;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const VoxelLinks::Around others = links.around(node);
    int found = 0;
    for (int side = 0; side < sides; ++side) found |= int{others.nodes[side] != node} << side;
    if (code.along(axis, sites[node]) == last) found &= ~(2 << 2 * axis);
    fluid[node] = static_cast<std::uint8_t>(found);
  }
};

struct CountWalls {
  VoxelLinks links;
  const Site* sites;
  transport::SiteCode code;
  int axis;
  /// On each side, the plane that lies at a mirror, or -1.
  Index mirrors[sides];
  int smoothness;
  const std::uint8_t* fluid;
  Surroundings* surroundings;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const VoxelLinks::Around others = links.around(node);
    const bool at_inlet = links.is(VoxelLinks::at_inlet, node);
    const bool at_outlet = links.is(VoxelLinks::at_outlet, node);
    int kind = (at_outlet ? 0 : 1 << pressure) | (at_inlet ? Surroundings::at_inlet : 0) |
               (at_inlet || at_outlet ? Surroundings::at_an_end : 0);
    int edges = 0;
    int grips = 0;
    VOXSPAN_UNROLL
    for (int side = 0; side < sides; ++side) {
      edges |= int{others.nodes[side] != node} << side;
      grips |= int{code.along(side / 2, sites[node]) != mirrors[side]} << side;
    }
    Surroundings found{};
    VOXSPAN_UNROLL
    for (int lane = 0; lane < 3; ++lane) {
      const Id lower = others.lower(lane);
      const bool is_end = lane == axis && (at_inlet || at_outlet);
      kind |= (int{is_end} | (int{lower != node} & int{!at_outlet})) << lane;
      int walls = 0;
      VOXSPAN_UNROLL
      for (int side = sides - 1; side >= 0; --side) {
        const int edge = edges >> side & 1;
        const int halves = (fluid[node] >> side & 1) + (fluid[lower] >> side & 1);
        const int across = is_end ? 1 - edge : 2 - ((halves + smoothness) >> 1) - edge;
        const int ahead = side % 2 * (1 - edge) * int{!at_outlet};
        walls = walls * (side % 2 == 1 ? Surroundings::base : 1) +
                (side / 2 == lane ? ahead : across * (grips >> side & 1));
      }
      found.walls[lane] = static_cast<std::uint8_t>(walls);
    }
    found.kind = static_cast<std::uint8_t>(kind);
    surroundings[node] = found;
  }
};

template <class Real>
DeviceArray<Stencil<Real>> stencil_for(const PerAxis<double>& size, std::size_t axis) {
  constexpr int base = Surroundings::base;
  std::vector<Stencil<Real>> one(1);
  Stencil<Real>& stencil = one.front();
  for (int across = 0, digit = 1; across < 3; ++across, digit *= base) {
    const auto weight = static_cast<Real>(1 / (size[across] * size[across]));
    const auto area = static_cast<Real>(1 / size[across]);
    for (int walls = 0; walls < Surroundings::cases; ++walls) {
      stencil.drags[walls] += weight * static_cast<Real>(walls / digit % base);
      stencil.exits[across][walls] = walls / digit % base == 0 ? area : 0;
    }
    for (int kind = 0; Traits<Real> & traits : stencil.kinds) {
      traits.weights[across] = {weight, weight, weight, Real{0}};
      const bool at_an_end = (kind++ & Surroundings::at_an_end) != 0;
      if (at_an_end && across != static_cast<int>(axis)) traits.weights[across].at[axis] /= 2;
    }
    stencil.areas.at[across] = area;
  }
  for (int kind = 0; Traits<Real> & traits : stencil.kinds) {
    const auto has = [kind](int bit) { return static_cast<Real>((kind & bit) != 0); };
    for (int lane = 0; lane < 4; ++lane) {
      traits.unknowns.at[lane] = has(1 << lane);
      traits.inner.at[lane] = lane == pressure ? 0 : 1;
    }
    traits.inner.at[axis] -= has(Surroundings::at_inlet);
    traits.force.at[axis] = has(1 << axis) / (1 + has(Surroundings::at_an_end));
    ++kind;
  }
  return DeviceArray<Stencil<Real>>::copy_of(one);
}

struct AtCentres {
  VoxelLinks links;
  const Unknowns* solution;
  int axis;
  double scale;
  float* out;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const VoxelLinks::Around others = links.around(node);
    double squares = 0;
    double wanted = 0;
    VOXSPAN_UNROLL
    for (int lane = 0; lane < 3; ++lane) {
      const Id upper = others.upper(lane);
      const double mean =
          (solution[node].at[lane] + (upper != node ? solution[upper].at[lane] : 0)) / 2;
      squares += mean * mean;
      wanted = lane == axis ? mean : wanted;
    }
    const double found = axis == 3 ? sqrt(squares) : wanted;
    out[node] = links.is(VoxelLinks::at_outlet, node) ? 0 : static_cast<float>(scale * found);
  }
};

}  // namespace assembling

System::System(Ranks& ranks, transport::VoxelNodes& voxels, const Walls& walls)
    : count_(voxels.nodes().count),
      links_(voxels.connect()),
      surroundings_(voxels.nodes().with_ghosts()),
      rounded_(assembling::stencil_for<float>(voxels.cells().voxel_size, voxels.axis())),
      exact_(assembling::stencil_for<double>(voxels.cells().voxel_size, voxels.axis())) {
  constexpr auto label = "voxspan::flow::walls";
  const transport::Nodes& nodes = voxels.nodes();
  const transport::SiteCode code(voxels.cells().lengths);
  const auto axis = static_cast<int>(voxels.axis());
  const DeviceArray<std::uint8_t> fluid(nodes.with_ghosts());
  transport::for_each_node(
      label, count_,
      assembling::FindFluid{links_, nodes.sites.data(), code, axis,
                            voxels.doubles_outlet() ? voxels.box()[axis].end - 2 : -1,
                            fluid.data()});
  nodes.fill_ghosts(ranks, fluid);
  assembling::CountWalls kernel{
      links_, nodes.sites.data(),       code,         axis,
      {},     walls.are_smooth ? 1 : 0, fluid.data(), surroundings_.data()};
  for (std::size_t across = 0; across < 3; ++across) {
    const Range box = voxels.box()[across];
    kernel.mirrors[2 * across] = walls.mirrors[across] ? box.begin : -1;
    kernel.mirrors[2 * across + 1] = walls.mirrors[across] ? box.end - 1 : -1;
  }
  transport::for_each_node(label, count_, kernel);
  nodes.fill_ghosts(ranks, surroundings_);
}

DeviceArray<float> System::velocities(const Unknowns* solution, int axis, double scale) const {
  DeviceArray<float> found(count_);
  transport::for_each_node("voxspan::flow::velocities", count_,
                           assembling::AtCentres{links_, solution, axis, scale, found.data()});
  return found;
}

}  // namespace voxspan::flow
