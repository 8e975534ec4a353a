// Preconditioned conjugate gradients. The flow is the least energy that any potentials dissipate,
// so each iterate gives an upper bound, whose error is the square of the potentials' own.
//
// The time goes into moving vectors, so only the potentials are doubles. The residuals are carried
// along in floats, and are made anew from the potentials before their rounding can matter.

#include "core/transport/solve.hpp"

#include <algorithm>
#include <utility>

#include "core/transport/device/multigrid.hpp"

namespace voxspan::transport {
namespace solving {

using Value = Floats<1>;

struct Slope {
  const Site* sites;
  SiteCode code;
  int axis;
  Index outlet;
  double step;
  double* potentials;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    potentials[node] = (static_cast<double>(outlet - code.along(axis, sites[node])) - 0.5) * step;
  }
};

/// Also leaves the residuals, and the potentials as floats if there is a place for them.
struct Energy {
  VoxelGraph graph;
  const double* potentials;
  Value* residuals;
  cycling::FirstSweep<1> first_sweep;
  float* rounded;

  KOKKOS_INLINE_FUNCTION Sums operator()(Index node) const {
    const double own = potentials[node];
    const double in = graph.to(VoxelLinks::at_inlet, node) * (1 - own);
    const double out = graph.to(VoxelLinks::at_outlet, node) * own;
    double left = in - out;
    double twice = 0;
    graph.for_each_face(node, [&](int /*side*/, Id other, double conductance) {
      const double drop = own - potentials[other];
      left -= conductance * drop;
      twice += conductance * drop * drop;
    });
    if (rounded != nullptr) {
      rounded[node] = static_cast<float>(own);
    } else {
      first_sweep(node, residuals[node] = {static_cast<float>(left)});
    }
    return {{twice / 2 + in * (1 - own) + out * own}};
  }
};

/// Replaces the last direction's outflows, and sums the product with them.
struct Precondition {
  cycling::LastSweep<VoxelGraph> last_sweep;
  Value* outflows;

  KOKKOS_INLINE_FUNCTION Sums operator()(Index node) const {
    const Value found = last_sweep(node);
    const double overlap = dot(found, outflows[node]);
    outflows[node] = found;
    return {{overlap}};
  }
};

struct Advance {
  float length;
  const Value* direction;
  double* potentials;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    potentials[node] += double{length} * direction[node].at[0];
  }
};

struct Turn {
  Advance last_step;
  const Value* preconditioned;
  float kept;
  Value* direction;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    if (last_step.length != 0) last_step(node);
    direction[node] = preconditioned[node] + kept * direction[node];
  }
};

struct Try {
  VoxelGraph graph;
  const Value* direction;
  const Value* residuals;
  Value* outflows;

  KOKKOS_INLINE_FUNCTION Sums operator()(Index node) const {
    const Value outflow = graph.outflow(node, direction);
    const double own = direction[node].at[0];
    outflows[node] = outflow;
    return {{own * outflow.at[0], own * residuals[node].at[0]}};
  }
};

struct Relieve {
  const Value* outflows;
  float length;
  Value* residuals;
  cycling::FirstSweep<1> first_sweep;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    first_sweep(node, residuals[node] = residuals[node] - length * outflows[node]);
  }
};

/// A step is taken only at the start of the next, where the direction is read anyway.
class ConjugateGradients {
 public:
  ConjugateGradients(Ranks& ranks, VoxelNodes& voxels, const VoxelGraph& graph)
      : ranks_(ranks),
        nodes_(voxels.nodes()),
        graph_(graph),
        multigrid_(ranks, nodes_, graph, voxels.cells()),
        potentials_(nodes_.with_ghosts()) {
    const Range between = voxels.box()[voxels.axis()];
    for_each_node(label, nodes_.count,
                  Slope{nodes_.sites.data(), SiteCode(voxels.cells().lengths),
                        static_cast<int>(voxels.axis()), between.end,
                        1 / static_cast<double>(between.size()), potentials_.data()});
    voxels.nodes().sites = {};
    residuals_ = DeviceArray<Value>(nodes_.count);
    outflows_ = filled_for_nodes<float>(nodes_.count);
    if (!work_in_blocks()) scratch_ = DeviceArray<Value>(nodes_.count);
    direction_ = filled_for_nodes<Value>(nodes_.with_ghosts());
  }

  /// Returns the energy, and makes the residuals anew.
  double measure() { return energy(nullptr); }

  /// Returns the energy that it has lost.
  double step() {
    auto* const outflows = reinterpret_cast<Value*>(outflows_.data());
    const Advance due = last_step();
    if (due.length != 0) {
      for_each_node(label, nodes_.count,
                    Relieve{outflows, due.length, residuals_.data(), multigrid_.first_sweep()});
    }
    // The flexible form, since rounding makes the preconditioner vary a little.
    const double overlap =
        total(Precondition{multigrid_.last_sweep(residuals_.data(), scratch_.data()), outflows})
            .at[0];
    const double kept = curvature_ > 0 ? -overlap / curvature_ : 0;
    for_each_node(label, nodes_.count,
                  Turn{due, outflows, static_cast<float>(kept), direction_.data()});
    nodes_.fill_ghosts(ranks_, direction_);
    const Sums sums = total(Try{graph_, direction_.data(), residuals_.data(), outflows});
    curvature_ = sums.at[0];
    length_due_ = curvature_ == 0 ? 0 : sums.at[1] / curvature_;
    return length_due_ * sums.at[1];
  }

  void finish(Solution& found) {
    found.flow = energy(outflows_.data());
    found.potentials = std::move(outflows_);
  }

 private:
  static constexpr auto label = "voxspan::transport::descend";

  template <class Kernel>
  Sums total(const Kernel& kernel) {
    return sum_over_nodes(ranks_, label, nodes_.count, kernel);
  }

  Advance last_step() {
    return {static_cast<float>(std::exchange(length_due_, 0)), direction_.data(),
            potentials_.data()};
  }

  double energy(float* rounded) {
    if (const Advance due = last_step(); due.length != 0) for_each_node(label, nodes_.count, due);
    nodes_.fill_ghosts(ranks_, potentials_);
    return total(Energy{graph_, potentials_.data(), residuals_.data(), multigrid_.first_sweep(),
                        rounded})
        .at[0];
  }

  Ranks& ranks_;
  const Nodes& nodes_;
  VoxelGraph graph_;
  Multigrid<VoxelGraph> multigrid_;
  DeviceArray<double> potentials_;
  DeviceArray<Value> residuals_;
  DeviceArray<Value> direction_;
  /// Those of the last direction.
  DeviceArray<float> outflows_;
  DeviceArray<Value> scratch_;
  double curvature_ = 0;
  double length_due_ = 0;
};

}  // namespace solving

Solution solve(Ranks& ranks, VoxelNodes& voxels, const VoxelGraph& graph, Goal goal) {
  // Several materials can hide slow modes behind a fast start.
  const bool is_plain = graph.material_count == 1;
  const double margin = is_plain ? 8 : 16;
  const double least_rate = is_plain ? 0.1 : 0.25;
  /// Once the energy or its losses have fallen by more, they and the residuals are too rounded.
  constexpr double most_fall = 1e-4;
  constexpr double most_fall_of_losses = 1e-8;
  /// Losses below this share are rounding, and need not fall any further.
  constexpr double rounding = 1e-20;
  solving::ConjugateGradients solver(ranks, voxels, graph);
  Solution found;
  double measured = found.flow = solver.measure();
  double largest_loss = 0;
  for (std::vector<double> losses;;) {
    const double loss = losses.emplace_back(solver.step());
    found.flow -= loss;
    largest_loss = std::max(largest_loss, loss);
    if (found.flow < most_fall * measured || loss < most_fall_of_losses * largest_loss) {
      measured = found.flow = solver.measure();
      largest_loss = 0;
    }
    const double left =
        std::abs(loss) <= rounding * found.flow ? std::abs(loss) : energy_left(losses, least_rate);
    found.error = left / found.flow;
    ++found.iterations;
    if (found.error >= 0 && margin * found.error <= goal.tolerance) break;
    goal.go_on(found.iterations, found.error, left);
  }
  solver.finish(found);
  return found;
}

}  // namespace voxspan::transport
