// MINRES (Paige and Saunders) on the whole system K x = b.
//
// The preconditioner has a block for each lane, and one cycle of the multigrid serves all four. For
// a velocity it is the inverse of A. For the pressure it is 1 + (G' W G)^-1, since within a pore
// the Schur complement is near 1, and over many pores it is Darcy's law.
//
// The flux is taken from the Lagrangian 2 b.x - x.K x, whose error is the square of x's. The
// recurrences follow it at no cost, but the result is evaluated in double, from the iterate itself,
// so the floats of the iteration cannot falsify it. Those hold only a few digits of the first
// residual, after which MINRES starts anew from the true one.

#include "core/flow/solve.hpp"

#include <algorithm>

#include "core/flow/passages.hpp"
#include "core/transport/device/multigrid.hpp"

namespace voxspan::flow {
namespace solving {

using transport::filled_for_nodes;
using transport::for_each_node;
using transport::Multigrid;
using transport::Nodes;
using transport::Sums;
using FirstSweep = transport::cycling::FirstSweep<4>;
using LastSweep = transport::cycling::LastSweep<Blocks>;

constexpr auto label = "voxspan::flow::solve";

/// The pressure grows with the sample's length while its differences do not, so it has a second
/// float for what the first one drops.
struct Iterate {
  Unknowns* unknowns;
  float* finer_pressures;

  VOXSPAN_INLINE Four<double> operator()(Index node) const {
    const Unknowns own = unknowns[node];
    return {double{own.at[0]}, double{own.at[1]}, double{own.at[2]},
            double{own.at[pressure]} + finer_pressures[node]};
  }

  VOXSPAN_INLINE void add(Index node, const Unknowns& step) const {
    const Unknowns before = unknowns[node];
    const double exact = double{before.at[pressure]} + finer_pressures[node] + step.at[pressure];
    const Unknowns after = before + step;
    unknowns[node] = after;
    finer_pressures[node] = static_cast<float>(exact - after.at[pressure]);
  }
};

struct CatchUp {
  Iterate iterate;
  float length;
  const Unknowns* direction;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    iterate.add(node, length * direction[node]);
  }
};

/// Also leaves the residuals, if there is a place for them.
struct Lagrangian {
  Equations<double> equations;
  Iterate iterate;
  Unknowns* residuals;
  FirstSweep first_sweep;

  KOKKOS_INLINE_FUNCTION Sums operator()(Index node) const {
    const Four<double> force = equations.stencil->of(equations.surroundings[node]).force;
    const Four<double> residual = force - equations.times(node, iterate);
    if (residuals != nullptr) {
      for (int lane = 0; lane < 4; ++lane)
        residuals[node].at[lane] = static_cast<float>(residual.at[lane]);
      first_sweep(node, residuals[node]);
    }
    return {{dot(force + residual, iterate(node))}};
  }
};

/// From rest.
struct Forces {
  Equations<float> equations;
  Unknowns* residuals;
  FirstSweep first_sweep;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    first_sweep(node, residuals[node] = equations.stencil->of(equations.surroundings[node]).force);
  }
};

struct Precondition {
  LastSweep last_sweep;
  Unknowns* preconditioned;

  KOKKOS_INLINE_FUNCTION Unknowns operator()(Index node) const {
    const Unknowns source = last_sweep.sources[node];
    const Unknowns found =
        last_sweep(node) + last_sweep.graph.equations.stencil->ones(1 << pressure) * source;
    preconditioned[node] = found;
    return found * source;
  }
};

/// The first half of a step of Lanczos. The vector before the last becomes the next.
struct Multiply {
  Equations<float> equations;
  const Unknowns* preconditioned;
  float scale;
  float share_of_older;
  Unknowns* older;

  KOKKOS_INLINE_FUNCTION Unknowns operator()(Index node) const {
    const Unknowns* const vector = preconditioned;
    const Unknowns next = scale * equations.times(node, [vector](Index at) { return vector[at]; }) -
                          share_of_older * older[node];
    older[node] = next;
    return next * vector[node];
  }
};

/// The second half, the last step of the iterate, and the next direction.
struct Recur {
  const Unknowns* vector;
  float share_of_vector;
  Unknowns* next;
  FirstSweep first_sweep;
  CatchUp last_step;
  const Unknowns* preconditioned;
  float shares[3];
  Unknowns* older_direction;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const Unknowns made = next[node] - share_of_vector * vector[node];
    next[node] = made;
    first_sweep(node, made);
    older_direction[node] = shares[0] * preconditioned[node] -
                            shares[1] * last_step.direction[node] -
                            shares[2] * older_direction[node];
    last_step(node);
  }
};

/// No vector is ever normalised, since that would take a pass of its own: the kernels get the
/// factors. For the same reason the iterate lags by a step.
class Minres {
 public:
  Minres(Ranks& ranks, transport::VoxelNodes& voxels, const System& system)
      : ranks_(ranks),
        nodes_(voxels.nodes()),
        system_(system),
        passages_(find_passages(ranks, voxels, system)),
        multigrid_(ranks, nodes_, {system.rounded(), passages_.data()}, voxels.cells()) {
    voxels.nodes().sites = {};
    unknowns_ = filled_for_nodes<Unknowns>(nodes_.with_ghosts());
    finer_pressures_ = filled_for_nodes<float>(nodes_.with_ghosts());
    preconditioned_ = DeviceArray<Unknowns>(nodes_.with_ghosts());
    for (auto* pair : {&vectors_, &directions_}) {
      for (DeviceArray<Unknowns>& vector : *pair) vector = filled_for_nodes<Unknowns>(nodes_.count);
    }
    for_each_node(label, nodes_.count,
                  Forces{system.rounded(), vectors_[0].data(), multigrid_.first_sweep()});
    state_.residual = state_.norm = precondition();
  }

  /// The square of the residual's norm, as the preconditioner measures it.
  [[nodiscard]] double residual() const { return state_.residual * state_.residual; }

  /// As the recurrences have it.
  [[nodiscard]] double lagrangian() const { return state_.lagrangian; }

  /// Takes the Lagrangian from the iterate, and returns how far that has moved it.
  double measure() {
    const double before = std::exchange(state_.lagrangian, evaluate(nullptr));
    return state_.lagrangian - before;
  }

  /// The same, and starts from the true residual.
  double restart() {
    const double before = state_.lagrangian;
    state_ = {.lagrangian = evaluate(vectors_[0].data())};
    state_.residual = state_.norm = precondition();
    return state_.lagrangian - before;
  }

  void step() {
    State& s = state_;
    const auto single = [](double value) { return static_cast<float>(value); };
    nodes_.fill_ghosts(ranks_, preconditioned_);
    const double diagonal =
        total(Multiply{system_.rounded(), preconditioned_.data(), single(1 / s.norm),
                       single(s.norm / s.older_norm), vectors_[1].data()}) /
        s.norm;
    // The new column of Lanczos' tridiagonal matrix, after the last two rotations.
    const double top = s.sines[1] * s.norm;
    const double middle = s.sines[0] * diagonal + s.cosines[1] * s.cosines[0] * s.norm;
    const double bottom = s.cosines[0] * diagonal - s.cosines[1] * s.sines[0] * s.norm;
    for_each_node(
        label, nodes_.count,
        Recur{vectors_[0].data(),
              single(diagonal / s.norm),
              vectors_[1].data(),
              multigrid_.first_sweep(),
              last_step(),
              preconditioned_.data(),
              {single(1 / s.norm), single(middle / s.pivots[0]), single(top / s.pivots[1])},
              directions_[1].data()});
    std::swap(vectors_[0], vectors_[1]);
    std::swap(directions_[0], directions_[1]);
    s.older_norm = std::exchange(s.norm, precondition());
    const double pivot = std::hypot(bottom, s.norm);
    s.slopes = {
        (s.cosines[0] + s.sines[0] * (middle * s.slopes[0] - top * s.sines[1] * s.slopes[1])) /
            pivot,
        s.slopes[0]};
    s.pivots = {pivot, s.pivots[0]};
    s.cosines = {bottom / pivot, s.cosines[0]};
    s.sines = {s.norm / pivot, s.sines[0]};
    s.step_due = s.cosines[0] * s.residual / pivot;
    s.lagrangian += s.cosines[0] * (2 - s.cosines[0] * s.cosines[0]) * residual() * s.slopes[0];
    s.residual *= -s.sines[0];
  }

  /// After `measure` or `restart`.
  DeviceArray<Unknowns> take_unknowns() { return std::move(unknowns_); }

 private:
  /// Of each pair the first is the latest. What is infinite at the start takes nothing of its
  /// vector.
  struct State {
    double lagrangian = 0;
    double norm = 0;
    double older_norm = HUGE_VAL;
    std::array<double, 2> pivots{HUGE_VAL, HUGE_VAL};
    std::array<double, 2> cosines{1, 1};
    std::array<double, 2> sines{};
    /// The product of a direction with the residual that it met, over that one's norm.
    std::array<double, 2> slopes{};
    double residual = 0;
    double step_due = 0;
  };

  template <class Kernel>
  double total(const Kernel& kernel) {
    return transport::sum_of_lanes(ranks_, label, nodes_.count, kernel);
  }

  CatchUp last_step() {
    return {{unknowns_.data(), finer_pressures_.data()},
            static_cast<float>(std::exchange(state_.step_due, 0)),
            directions_[0].data()};
  }

  /// Returns the latest vector's norm.
  double precondition() {
    const LastSweep sweep = multigrid_.last_sweep(vectors_[0].data(), preconditioned_.data());
    return std::sqrt(std::abs(total(Precondition{sweep, preconditioned_.data()})));
  }

  double evaluate(Unknowns* residuals) {
    const CatchUp catch_up = last_step();
    if (catch_up.length != 0) for_each_node(label, nodes_.count, catch_up);
    nodes_.fill_ghosts(ranks_, unknowns_);
    nodes_.fill_ghosts(ranks_, finer_pressures_);
    return transport::sum_over_nodes(
               ranks_, label, nodes_.count,
               Lagrangian{system_.exact(), catch_up.iterate, residuals, multigrid_.first_sweep()})
        .at[0];
  }

  Ranks& ranks_;
  const Nodes& nodes_;
  const System& system_;
  DeviceArray<Unknowns> passages_;
  Multigrid<Blocks> multigrid_;
  DeviceArray<Unknowns> unknowns_;
  DeviceArray<float> finer_pressures_;
  /// Lanczos' vectors, the first of them preconditioned, and the directions of the steps.
  std::array<DeviceArray<Unknowns>, 2> vectors_;
  DeviceArray<Unknowns> preconditioned_;
  std::array<DeviceArray<Unknowns>, 2> directions_;
  State state_;
};

/// The Lagrangian's error is the squared residual times a factor, which is at most the inverse of
/// the preconditioned matrix' smallest eigenvalue. It is learnt from how both have changed.
class ErrorFactor {
 public:
  void add(double lagrangian, double residual) {
    factor_ = least;
    for (const auto& [earlier, larger] : history_) {
      if (larger < 2 * residual || larger == 0) continue;
      factor_ = std::max(factor_, std::abs(lagrangian - earlier) / (larger - residual));
    }
    if (history_.empty() || residual < 0.8 * history_.back()[1])
      history_.push_back({lagrangian, residual});
  }

  /// For what the recurrences have lost to rounding, mostly in their first and largest steps.
  void shift(double by) {
    for (auto& [lagrangian, residual] : history_) lagrangian += by;
  }

  [[nodiscard]] double operator*(double residual) const { return factor_ * residual; }

 private:
  static constexpr double least = 1;

  std::vector<std::array<double, 2>> history_;
  double factor_ = least;
};

}  // namespace solving

Solution solve(Ranks& ranks, transport::VoxelNodes& voxels, const System& system,
               transport::Goal goal) {
  /// For slow modes that the history does not show yet.
  constexpr double margin = 6;
  /// Of the squared residual: what floats can follow.
  constexpr double most_fall = 1e-8;
  solving::Minres solver(ranks, voxels, system);
  solving::ErrorFactor factor;
  Solution found;
  double first = solver.residual();
  const auto has_converged = [&] {
    found.flux = solver.lagrangian();
    found.error = found.flux > 0 ? factor * solver.residual() / found.flux : HUGE_VAL;
    return margin * found.error <= goal.tolerance;
  };
  for (;;) {
    solver.step();
    ++found.iterations;
    const bool restarts = solver.residual() < most_fall * first;
    if (restarts) {
      factor.shift(solver.restart());
      first = solver.residual();
    }
    factor.add(solver.lagrangian(), solver.residual());
    if (has_converged()) {
      if (!restarts) factor.shift(solver.measure());
      if (has_converged()) break;
    }
    goal.go_on(found.iterations, found.error, solver.residual());
  }
  found.unknowns = solver.take_unknowns();
  return found;
}

Solution without_walls(transport::VoxelNodes& voxels) {
  Unknowns each{};
  each.at[voxels.axis()] = HUGE_VALF;
  return {transport::filled_for_nodes(voxels.nodes().with_ghosts(), each), HUGE_VAL};
}

}  // namespace voxspan::flow
