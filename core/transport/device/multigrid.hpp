#pragma once

// The preconditioner of transport and of flow: an aggregation multigrid in single precision, for
// any graph of graph.hpp.
//
// A cycle on one level is a sweep of Jacobi's method from zero, a correction from the next level,
// and another sweep. Aggregates are stiffer than the smooth potentials that they stand for, and
// that error would multiply from level to level. So a coarser level takes two cycles, weighted as
// the roots of a Chebyshev polynomial (an AMLI cycle). The weights are fixed, which makes the whole
// linear, symmetric and positive definite, as MINRES needs, and free of dot products: ranks talk
// only to their neighbours, and a GPU never waits for its host.
//
// The first and the last sweep are handed to the caller, to be part of kernels that it runs anyway:
//
//   multigrid.first_sweep()(node, source)                    for each node, and then
//   multigrid.last_sweep(sources, scratch)(node)             is the node's preconditioned value

#include <deque>

#include "core/transport/device/coarsen.hpp"

namespace voxspan::transport {
namespace cycling {

template <int n>
struct FirstSweep {
  const Halves<n>* damping;
  Floats<n>* rough;

  VOXSPAN_INLINE void operator()(Index node, const Floats<n>& source) const {
    rough[node] = damping[node].widened() * source;
  }
};

template <class Graph>
struct LastSweep {
  using Value = typename Graph::Value;

  Graph graph;
  const Value* sources;
  const Halves<Graph::lanes>* damping;
  const Value* rough;

  [[nodiscard]] VOXSPAN_INLINE Value residual(Index node) const {
    return sources[node] - graph.outflow(node, rough);
  }

  VOXSPAN_INLINE Value operator()(Index node) const {
    return rough[node] + damping[node].widened() * residual(node);
  }
};

template <class Graph>
struct FindResiduals {
  LastSweep<Graph> sweep;
  typename Graph::Value* residuals;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    residuals[node] = sweep.residual(node);
  }
};

template <int n>
struct Restrict {
  const Id* first_child;
  const Id* children;
  const Floats<n>* fine;
  Floats<n>* coarse;

  KOKKOS_INLINE_FUNCTION void operator()(Index aggregate) const {
    Floats<n> sum{};
    for (Id i = first_child[aggregate], end = first_child[aggregate + 1]; i < end; ++i) {
      sum += fine[children[i]];
    }
    coarse[aggregate] = sum;
  }
};

/// Both at once, for a CPU's thread and some aggregates, so that no residual is stored. They are
/// numbered by their first children, and the others are not far.
template <class Graph>
void restrict_residuals(const LastSweep<Graph> sweep, const Aggregates& aggregates, Range some,
                        typename Graph::Value* coarse) {
  const Id* const of_node = aggregates.of_node.data();
  const Id* const first_child = aggregates.first_child.data();
  std::fill(coarse + some.begin, coarse + some.end, typename Graph::Value{});
  Index left = first_child[some.end] - first_child[some.begin];
  if (left == 0) return;
  for (Index node = aggregates.children.data()[first_child[some.begin]]; left > 0; ++node) {
    const Index aggregate = of_node[node];
    if (aggregate < some.begin || aggregate >= some.end) continue;
    coarse[aggregate] += sweep.residual(node);
    --left;
  }
}

template <class Graph>
struct Correct {
  Graph graph;
  const Id* of_node;
  const typename Graph::Value* coarse;
  typename Graph::Value* rough;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    if (of_node[node] != no_node) rough[node] += graph.unknowns_of(node, coarse[of_node[node]]);
  }
};

/// Before a second cycle, it first takes off the sources what the first one's result has met.
template <int n, bool is_second>
struct BeginCycle {
  AggregateGraph<n> graph;
  FirstSweep<n> sweep;
  const Floats<n>* result;
  Floats<n>* sources;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    if (is_second) sources[node] = sources[node] - graph.outflow(node, result);
    sweep(node, sources[node]);
  }
};

template <int n, bool is_second>
struct EndCycle {
  LastSweep<AggregateGraph<n>> sweep;
  float weight;
  Floats<n>* result;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const {
    const Floats<n> found = weight * sweep(node);
    result[node] = is_second ? result[node] + found : found;
  }
};

template <int n>
struct ApplyInverse {
  const double* inverses;
  Index count;
  const Floats<n>* sources;
  Floats<n>* result;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index lane = i / count;
    const Index node = i % count;
    // It is symmetric, so a CPU can run along a row, and a GPU's threads down their columns.
    const double* const entries = inverses + lane * count * count + node * (on_host ? count : 1);
    const auto term = [&](Index other) {
      return entries[other * (on_host ? 1 : count)] * sources[other].at[lane];
    };
    double sum = 0;
    Index other = 0;
    for (; other + 4 <= count; other += 4)
      sum += (term(other) + term(other + 1)) + (term(other + 2) + term(other + 3));
    for (; other < count; ++other) sum += term(other);
    result[node].at[lane] = static_cast<float>(sum);
  }
};

}  // namespace cycling

template <class Graph>
class Multigrid {
  static constexpr int n = Graph::lanes;
  using Value = Floats<n>;

 public:
  /// Collective. `finest` must have its sites, and outlive it.
  Multigrid(Ranks& ranks, const Nodes& finest, const Graph& graph, Cells cells)
      : ranks_(ranks), finest_(finest), graph_(graph) {
    std::array<Index, 2> totals = add_stage(finest, graph, smoother_, cells, 0);
    // So many nodes, over all visits to a level, cost little beside the finest.
    const Index spare = 3 * totals[0] / 10 + 4000;
    // A visit to a small level takes as long as many voxels: a GPU launches, and threads and ranks
    // wait for each other.
    const Index most_visits = std::max<Index>(16, totals[0] >> (on_host ? 19U : 23U));
    for (Index visits = 1; totals[1] > most_coarsest_nodes;) {
      Stage& stage = stages_.back();
      const bool is_cheap = 5 * totals[1] <= 2 * totals[0] || 2 * visits * totals[1] <= spare;
      stage.takes_two_cycles = is_cheap && 2 * visits <= most_visits;
      if (stage.takes_two_cycles) visits *= 2;
      const Index few = 2 * visits <= most_visits ? spare / (2 * visits) : 0;
      totals = add_stage(stage.level.nodes, stage.level.graph(), stage.smoother, cells, few);
      stage.level.nodes.sites = {};
    }
    inverses_ = invert(stages_.back().level);
    choose_weights();
  }

  [[nodiscard]] cycling::FirstSweep<n> first_sweep() const { return smoother_.first_sweep(); }

  /// Collective. Runs a cycle up to its last sweep, which may then write to `scratch`. That
  /// has room for the nodes, unless work_in_blocks().
  cycling::LastSweep<Graph> last_sweep(const Value* sources, Value* scratch) {
    return correct(finest_, graph_, smoother_, sources, scratch, 0);
  }

 private:
  struct Smoother {
    DeviceArray<Halves<n>> damping;
    /// With ghosts: the potentials before the last sweep.
    DeviceArray<Value> rough;

    [[nodiscard]] cycling::FirstSweep<n> first_sweep() const {
      return {damping.data(), rough.data()};
    }
  };

  /// A coarser level, and how it is reached from the one before.
  struct Stage {
    Aggregates aggregates;
    CoarseLevel<n> level;
    Pooling pooling{};
    Smoother smoother{};
    bool takes_two_cycles = false;
    std::array<float, 2> weights{};
    DeviceArray<Value> sources{};
    DeviceArray<Value> result{};
    DeviceArray<Value> scratch{};
  };

  /// Returns the nodes of the finer level and of the new one, on all ranks.
  template <class Finer>
  std::array<Index, 2> add_stage(const Nodes& nodes, const Finer& graph, Smoother& smoother,
                                 Cells& cells, Index few) {
    /// With fewer on each rank, messages take longer than the work.
    constexpr Index fewest_shared_nodes = on_host ? 1000 : 200'000;
    auto made = coarsening::coarsen(ranks_, nodes, graph, cells, few);
    smoother = {std::move(made.damping), DeviceArray<Value>(nodes.with_ghosts())};
    Stage& stage = stages_.emplace_back(Stage{std::move(made.aggregates), std::move(made.level)});
    const Nodes& coarse = stage.level.nodes;
    for (Index members = std::ssize(coarse.members); members > 1; members = (members + 1) / 2) {
      const bool planes_hold_cells =
          (Index{4} << cells.shifts[0]) * members <= 3 * cells.lengths[0];
      if (planes_hold_cells && made.totals[1] >= fewest_shared_nodes * members) break;
      stage.pooling.halve(ranks_, stage.level);
    }
    const Index most = std::max(coarse.with_ghosts(), stage.pooling.most_nodes());
    stage.sources = DeviceArray<Value>(most);
    stage.result = DeviceArray<Value>(most);
    if (!work_in_blocks()) stage.scratch = DeviceArray<Value>(coarse.count);
    return made.totals;
  }

  /// From the bottom up, with a bound on the eigenvalues of each level's cycle times its matrix.
  /// Beyond that bound the polynomial would turn negative.
  void choose_weights() {
    /// The polynomial is nearest to 1 from this share of the bound up to it.
    constexpr double lowest = 0.1;
    /// Makes up for some of the stiffness where a level takes one cycle.
    constexpr float overcorrection = 1.5F;
    const double middle = (1 + lowest) / 2;
    const double spread = (1 - lowest) / std::sqrt(8.0);
    double bound = 1;
    for (auto stage = stages_.rbegin() + 1; stage != stages_.rend(); ++stage) {
      if (stage->takes_two_cycles) {
        stage->weights = {static_cast<float>(1 / (bound * (middle + spread))),
                          static_cast<float>(1 / (bound * (middle - spread)))};
        bound = middle * middle / (middle * middle - spread * spread);
      } else {
        stage->weights = {overcorrection, 0};
        bound *= overcorrection;
      }
    }
  }

  template <class Finer>
  cycling::LastSweep<Finer> correct(const Nodes& nodes, const Finer& graph,
                                    const Smoother& smoother, const Value* sources, Value* scratch,
                                    std::size_t next) {
    using namespace cycling;
    const Stage& stage = stages_[next];
    const Aggregates& aggregates = stage.aggregates;
    const LastSweep<Finer> sweep{graph, sources, smoother.damping.data(), smoother.rough.data()};
    nodes.fill_ghosts(ranks_, smoother.rough);
    restrict_to(stage, nodes.count, sweep, scratch);
    stage.pooling.collect(ranks_, stage.sources.data(), sizeof(Value));
    solve(next);
    stage.pooling.hand_out(ranks_, stage.result.data(), sizeof(Value));
    for_each_node("voxspan::transport::correct", nodes.count,
                  Correct<Finer>{graph, aggregates.of_node.data(), stage.result.data(),
                                 smoother.rough.data()});
    nodes.fill_ghosts(ranks_, smoother.rough);
    return sweep;
  }

  template <class Finer>
  void restrict_to(const Stage& stage, Index count, const cycling::LastSweep<Finer>& sweep,
                   Value* scratch) {
    using namespace cycling;
    constexpr auto label = "voxspan::transport::restrict";
    const Aggregates& aggregates = stage.aggregates;
    if constexpr (on_host) {
      if (work_in_blocks()) {
        const Index blocks = block_count(aggregates.count, fewest_nodes / 4);
        return for_each_block(label, blocks, [&](Index block) {
          with_bit_instructions([&] {
            restrict_residuals(sweep, aggregates, even_share(aggregates.count, blocks, block),
                               stage.sources.data());
          });
        });
      }
    }
    for_each_node(label, count, FindResiduals<Finer>{sweep, scratch});
    for_each_node(label, aggregates.count,
                  Restrict<n>{aggregates.first_child.data(), aggregates.children.data(), scratch,
                              stage.sources.data()});
  }

  void solve(std::size_t index) {
    const Stage& stage = stages_[index];
    const Nodes& nodes = stage.level.nodes;
    if (!std::ranges::binary_search(nodes.members, ranks_.rank())) return;
    if (index + 1 == stages_.size()) {
      return for_each("voxspan::transport::coarsest", n * nodes.count,
                      cycling::ApplyInverse<n>{inverses_.data(), nodes.count, stage.sources.data(),
                                               stage.result.data()});
    }
    run_cycle<false>(index);
    if (!stage.takes_two_cycles) return;
    nodes.fill_ghosts(ranks_, stage.result);
    run_cycle<true>(index);
  }

  template <bool is_second>
  void run_cycle(std::size_t index) {
    const Stage& stage = stages_[index];
    const Nodes& nodes = stage.level.nodes;
    const AggregateGraph<n> graph = stage.level.graph();
    for_each_node("voxspan::transport::sweep", nodes.count,
                  cycling::BeginCycle<n, is_second>{graph, stage.smoother.first_sweep(),
                                                    stage.result.data(), stage.sources.data()});
    const auto sweep = correct(nodes, graph, stage.smoother, stage.sources.data(),
                               stage.scratch.data(), index + 1);
    for_each_node("voxspan::transport::sweep", nodes.count,
                  cycling::EndCycle<n, is_second>{sweep, stage.weights[is_second ? 1 : 0],
                                                  stage.result.data()});
  }

  Ranks& ranks_;
  const Nodes& finest_;
  Graph graph_;
  Smoother smoother_;
  std::deque<Stage> stages_;
  DeviceArray<double> inverses_;
};

}  // namespace voxspan::transport
