#pragma once

// Launches over the nodes of a level.

#include <numeric>
#include <vector>

#include "core/exec/launch.hpp"
#include "core/exec/primitives/scan.hpp"
#include "core/model/ranks.hpp"

namespace voxspan::transport {

/// Fewer nodes take less time than waking a CPU's thread for them.
inline constexpr Index fewest_nodes = 1024;

template <class Kernel>
void for_each_node(const char* label, Index count, const Kernel& kernel) {
  for_each(label, count, kernel, fewest_nodes);
}

struct Sums {
  double at[2];

  KOKKOS_INLINE_FUNCTION Sums operator+(const Sums& more) const {
    return {{at[0] + more.at[0], at[1] + more.at[1]}};
  }
};

/// Collective. Calls kernel(node) once for each, and adds up what it returns on all ranks.
template <class Kernel>
Sums sum_over_nodes(Ranks& ranks, const char* label, Index count, const Kernel& kernel) {
  Sums all{};
  if constexpr (on_host) {
    // As for_each, since these kernels are whole stencils.
    std::vector<Sums> parts(static_cast<std::size_t>(block_count(count, fewest_nodes)));
    for_each_block(label, std::ssize(parts), [&](Index block) {
      with_bit_instructions([&] {
        const Kernel own = kernel;
        const Range nodes = even_share(count, std::ssize(parts), block);
        Sums sum{};
        for (Index node = nodes.begin; node < nodes.end; ++node) sum = sum + own(node);
        parts[block] = sum;
      });
    });
    all = std::accumulate(parts.begin(), parts.end(), all);
  } else {
    all = detail::backend(kernel_space(), std::string(label)).reduce(count, kernel, Sum{}, all);
  }
  ranks.sum_reals(all.at);
  return all;
}

template <class Kernel>
struct SumOfLanes {
  Kernel kernel;

  KOKKOS_INLINE_FUNCTION Sums operator()(Index node) const { return {{kernel(node).sum()}}; }
};

/// The same for a kernel that returns Floats, whose lanes are added up too.
template <class Kernel>
double sum_of_lanes(Ranks& ranks, const char* label, Index count, const Kernel& kernel) {
  if constexpr (on_host) {
    // Floats hold the sum of a few nodes well enough, and only those sums are taken apart.
    constexpr Index few = 16;
    return sum_over_nodes(ranks, label, divide_up(count, few),
                          [=](Index group) {
                            decltype(kernel(0)) sum{};
                            for (Index node = group * few, end = std::min(node + few, count);
                                 node < end; ++node)
                              sum += kernel(node);
                            return Sums{{sum.sum()}};
                          })
        .at[0];
  } else {
    return sum_over_nodes(ranks, label, count, SumOfLanes<Kernel>{kernel}).at[0];
  }
}

template <class T>
struct Fill {
  T value;
  T* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index node) const { values[node] = value; }
};

/// Each is first written by the thread that will use it.
template <class T>
DeviceArray<T> filled_for_nodes(Index count, const T& value = {}) {
  DeviceArray<T> filled(count);
  for_each_node("voxspan::transport::fill", count, Fill<T>{value, filled.data()});
  return filled;
}

}  // namespace voxspan::transport
