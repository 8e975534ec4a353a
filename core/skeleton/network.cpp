// The chains are traced and measured by the ranks that hold them. An object's owner sees only its
// joints and the ends of its paths, and gets the finished rows.

#include "core/skeleton/network.hpp"

#include <functional>
#include <numeric>

#include "core/skeleton/post.hpp"

namespace voxspan::skeleton {
namespace {

/// The places of those of `count` rows whose number_of(place) is not 0, by that.
template <class NumberOf>
Buffer<Id> by_objects(std::size_t count, Range rows, const NumberOf& number_of) {
  Buffer<Id> order = in_given_order(count);
  std::erase_if(order, [&](Id i) { return number_of(i) == 0; });
  sort_by_key(order, rows.size(), [&](Id i) { return number_of(i) - 1 - rows.begin; });
  return order;
}

Network assemble(Graph graph, Branches measured, Range rows) {
  Buffer<Id> first_samples(measured.branches.size());
  std::transform_exclusive_scan(measured.branches.begin(), measured.branches.end(),
                                first_samples.begin(), Id{0}, std::plus(),
                                [](const Branch& branch) { return branch.samples; });

  Buffer<Network::Edge> edges;
  edges.reserve(graph.edges.size());
  for (const auto& [path, nodes] : graph.edges) {
    const Branch& branch = measured.branches[path];
    const Sample* const samples = measured.samples.data() + first_samples[path];
    if (branch.is_blob) {
      graph.nodes[nodes[0]] = {samples->number, samples->place, 0, samples->diameter};
      graph.nodes[nodes[1]].number = 0;
      continue;
    }
    if (branch.has_tip[0]) graph.nodes[nodes[0]].place = samples[0].place;
    if (branch.has_tip[1]) graph.nodes[nodes[1]].place = samples[branch.samples - 1].place;
    edges.push_back({graph.nodes[nodes[0]].number, nodes, path, first_samples[path]});
  }

  Network network{{}, {}, std::move(measured)};
  network.nodes.reserve(graph.nodes.size());
  network.edges.reserve(edges.size());
  Buffer<Id> new_place(graph.nodes.size());
  for (const Id i :
       by_objects(new_place.size(), rows, [&](Id i) { return graph.nodes[i].number; })) {
    new_place[i] = static_cast<Id>(network.nodes.size());
    network.nodes.push_back(graph.nodes[i]);
  }
  for (const Id i : by_objects(edges.size(), rows, [&](Id i) { return edges[i].number; })) {
    for (Id& node : network.edges.emplace_back(edges[i]).nodes) node = new_place[node];
  }
  return network;
}

}  // namespace

Network measure_network(const Cloud& cloud, const Selection& kept, SlabSource& numbers,
                        double prune) {
  Ranks& ranks = cloud.context().ranks;
  const auto to_objects = [&](auto& items) {
    const Post post = post_to_objects(ranks, kept, items);
    return post.send(std::move(items));
  };
  Paths own = trace_paths(cloud);
  const Buffer<Joint> joints = to_objects(own.joints);
  const Post of_paths = post_to_objects(ranks, kept, own.paths);
  Graph graph = graph_of(cloud.context().frame, joints, of_paths.send(std::move(own.paths)));
  Branches measured =
      measure_branches(cloud, own.chains, of_paths.answer(std::move(graph.roles)), numbers, prune);
  own.chains = {};
  // The samples keep the order of their branches.
  measured.branches = of_paths.send(std::move(measured.branches));
  measured.samples = to_objects(measured.samples);
  require_ids_for(measured.samples.size());
  return assemble(std::move(graph), std::move(measured), kept.own_rows());
}

}  // namespace voxspan::skeleton
