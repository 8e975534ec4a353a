// A leg is the part of a walk on one rank. All legs are walked twice: once to count their steps,
// which gives them their places, and once to write them there.

#include "core/skeleton/chains.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/skeleton/post.hpp"

namespace voxspan::skeleton {
namespace walking {

constexpr auto label = "voxspan::skeleton::walk";

struct Start {
  Id point;
  int way;
};

struct ListStarts {
  const Id* points;
  const Around* directions;
  Index* counts;
  /// Null while counting. After that `counts` has the places.
  Start* starts;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    Around ways = directions[points[i]];
    if (starts == nullptr) {
      counts[i] = count_bits(ways);
      return;
    }
    for (Start* next = starts + counts[i]; ways != 0; ways = without_lowest_bit(ways)) {
      *next++ = {points[i], lowest_bit(ways)};
    }
  }
};

/// Either `starts`, or chains that have been handed over.
struct Legs {
  Web web;
  Walk walk;
  const Around* around;
  const std::uint8_t* is_anchor;
  const Start* starts;
  const Chain* earlier;
  const Step* earlier_steps;

  /// The chain before this leg's first step: that at its second end.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Chain before(Index leg) const {
    if (starts == nullptr) {
      Chain chain = earlier[leg];
      chain.last = web.find(wrapped(web.domain.shape, chain.ends[1].at));
      return chain;
    }
    const auto [point, way] = starts[leg];
    Chain chain{web.points[point].number, {0, 1}, {}, web.neighbour(point, way)};
    chain.ends[0] = {web.points[point].at, static_cast<std::uint8_t>(way), 0, false, 0};
    chain.ends[1] = {moved(chain.ends[0].at, way), static_cast<std::uint8_t>(opposite(way)), 0,
                     false, 0};
    return chain;
  }

  /// Moves the second end on to a stop or a ghost, and calls visit(point, at) for each of its own.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION void go_on(Chain& chain, const Visit& visit) const {
    const Index first = raster_index(web.domain.shape, chain.ends[0].at);
    for (Chain::End& end = chain.ends[1]; chain.last < web.own;) {
      visit(chain.last, end.at);
      const Around ways = walk.ways[chain.last];
      if (walk.kind == Walk::round_a_ring ? raster_index(web.domain.shape, end.at) <= first
                                          : count_bits(ways) != 2 || walk.stops[chain.last] != 0) {
        return;
      }
      const int way = lowest_bit(ways & ~towards(end.way));
      chain.last = web.neighbour(chain.last, way);
      end.at = moved(end.at, way);
      end.way = static_cast<std::uint8_t>(opposite(way));
    }
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_kept(const Chain& chain) const {
    const Index first = raster_index(web.domain.shape, chain.ends[0].at);
    const Index last = raster_index(web.domain.shape, chain.ends[1].at);
    return walk.kind == Walk::to_a_stop || first < last ||
           (first == last && chain.ends[0].way < chain.ends[1].way);
  }

  KOKKOS_INLINE_FUNCTION void describe(Id point, Chain::End& end) const {
    end.links = static_cast<std::uint8_t>(count_bits(walk.ways[point]));
    end.is_anchor = is_anchor[point] != 0;
    end.widest_square = web.points[point].square;
    web.for_each_neighbour(point, around[point], [&](Id other, int /*direction*/) {
      const Index square = web.points[other].square;
      end.widest_square = square > end.widest_square ? square : end.widest_square;
    });
  }
};

/// Each leg's steps in all: negative if it is to be handed over, and 0 if it is not kept.
struct CountSteps {
  Legs legs;
  Index* counts;

  KOKKOS_INLINE_FUNCTION void operator()(Index leg) const {
    Chain chain = legs.before(leg);
    Index count = chain.steps.size();
    legs.go_on(chain, [&](Id point, const Voxel& /*at*/) {
      if (legs.walk.passed != nullptr) store_shared(legs.walk.passed + point, std::uint8_t{1});
      ++count;
    });
    if (chain.last >= legs.web.own) {
      counts[leg] = -count;
    } else {
      counts[leg] = legs.is_kept(chain) ? count : 0;
    }
  }
};

/// Takes the legs whose count has this sign.
struct Choose {
  const Index* counts;
  Index sign;
  Index* chains;
  Index* steps;

  KOKKOS_INLINE_FUNCTION void operator()(Index leg) const {
    const Index count = counts[leg] * sign;
    chains[leg] = count > 0 ? 1 : 0;
    steps[leg] = count > 0 ? count : 0;
  }
};

struct WriteSteps {
  Legs legs;
  /// Now with the places.
  Choose chosen;
  Index steps_before;
  Chain* chains;
  Step* steps;

  KOKKOS_INLINE_FUNCTION void operator()(Index leg) const {
    const Index count = chosen.counts[leg] * chosen.sign;
    if (count <= 0) return;
    Chain chain = legs.before(leg);
    Step* next = steps + chosen.steps[leg];
    const auto add = [&](Id point, const Voxel& at) {
      *next++ = {at, legs.is_anchor[point] != 0, legs.web.points[point].square};
    };
    if (legs.starts != nullptr) {
      legs.describe(legs.starts[leg].point, chain.ends[0]);
      add(legs.starts[leg].point, chain.ends[0].at);
    } else {
      for (Index i = chain.steps.begin; i < chain.steps.end; ++i) *next++ = legs.earlier_steps[i];
    }
    legs.go_on(chain, add);
    if (chain.last < legs.web.own) legs.describe(chain.last, chain.ends[1]);
    chain.steps = {steps_before + chosen.steps[leg], steps_before + chosen.steps[leg] + count};
    chains[chosen.chains[leg]] = chain;
  }
};

Chains write_steps(const Legs& legs, const DeviceArray<Index>& counts, Index sign,
                   Index steps_before) {
  const DeviceArray<Index> chain_places(counts.size());
  const DeviceArray<Index> step_places(counts.size());
  const Choose chosen{counts.data(), sign, chain_places.data(), step_places.data()};
  for_each(label, counts.size(), chosen, fewest_points);
  Chains found{DeviceArray<Chain>(place_in_order(chain_places)),
               DeviceArray<Step>(place_in_order(step_places))};
  for_each(label, counts.size(),
           WriteSteps{legs, chosen, steps_before, found.chains.data(), found.steps.data()},
           fewest_chains);
  return found;
}

/// With both neighbours. Returns the chains that have come from them.
Chains hand_over(const Cloud& cloud, const Chains& leaving) {
  const Buffer<Chain> chains = download(leaving.chains);
  const Buffer<Step> steps = download(leaving.steps);
  Buffer<Chain> come;
  Buffer<Step> their_steps;
  for (std::size_t side = 0; side < 2; ++side) {
    ByteWriter writer;
    for (const Chain& chain : chains) {
      if ((chain.last < cloud.own() + cloud.web().ghosts_below) != (side == 0)) continue;
      writer.put(chain);
      for (Index i = chain.steps.begin; i < chain.steps.end; ++i) writer.put(steps[i]);
    }
    const Bytes message = cloud.context().ranks.exchange(writer.take(), cloud.neighbour(side),
                                                         cloud.neighbour(1 - side));
    for (ByteReader reader(message); !reader.done();) {
      Chain& chain = come.emplace_back(reader.get<Chain>());
      chain.steps = {std::ssize(their_steps), std::ssize(their_steps) + chain.steps.size()};
      while (std::ssize(their_steps) < chain.steps.end) their_steps.push_back(reader.get<Step>());
    }
  }
  return {DeviceArray<Chain>::copy_of(come), DeviceArray<Step>::copy_of(their_steps)};
}

DeviceArray<Start> starts_at(const DeviceArray<Id>& points, const Around* directions) {
  const DeviceArray<Index> counts(points.size());
  ListStarts list{points.data(), directions, counts.data(), nullptr};
  for_each(label, points.size(), list, fewest_points);
  DeviceArray<Start> starts(place_in_order(counts));
  list.starts = starts.data();
  if (starts.size() > 0) for_each(label, points.size(), list, fewest_points);
  return starts;
}

struct Erase {
  Web web;
  const Chain* chains;
  const Step* steps;
  const Erasure* erasures;
  std::uint8_t* is_gone;
  /// How many lie in other ranks' planes, and then their raster indices in any order.
  Index* elsewhere;

  KOKKOS_INLINE_FUNCTION void operator()(Index chain) const {
    for (Index i = 0; i < erasures[chain].count; ++i) {
      if (i == erasures[chain].spared) continue;
      const Voxel at = wrapped(web.domain.shape, steps[chains[chain].steps.begin + i].at);
      if (at[0] >= web.planes.begin && at[0] < web.planes.end) {
        is_gone[web.find(at)] = 1;
      } else {
        elsewhere[1 + atomic_add(elsewhere, Index{1})] = raster_index(web.domain.shape, at);
      }
    }
  }
};

}  // namespace walking

Chains trace(const Cloud& cloud, const Walk& walk, const std::uint8_t* marks,
             const Around* directions) {
  using namespace walking;
  DeviceArray<Start> starts = starts_at(list_marked(marks, cloud.own()), directions);
  Chains earlier;
  std::vector<DeviceArray<Chain>> chains;
  std::vector<DeviceArray<Step>> steps;
  for (Index steps_before = 0;; starts = {}) {
    const Legs legs{cloud.web(),         walk,
                    cloud.around.data(), cloud.is_anchor.data(),
                    starts.data(),       earlier.chains.data(),
                    earlier.steps.data()};
    const DeviceArray<Index> counts(starts.size() + earlier.chains.size());
    for_each(label, counts.size(), CountSteps{legs, counts.data()}, fewest_chains);
    Chains ended = write_steps(legs, counts, 1, steps_before);
    steps_before += ended.steps.size();
    chains.push_back(std::move(ended.chains));
    steps.push_back(std::move(ended.steps));
    if (cloud.context().members.size() == 1) break;
    const Chains leaving = write_steps(legs, counts, -1, 0);
    if (largest_over(cloud.context().ranks, leaving.chains.size()) == 0) break;
    earlier = hand_over(cloud, leaving);
  }
  return {joined(std::move(chains)), joined(std::move(steps))};
}

void erase(const Cloud& cloud, const Chains& chains, const Erasure* erasures) {
  const bool is_alone = cloud.context().members.size() == 1;
  const DeviceArray<Index> elsewhere(1 + (is_alone ? 0 : chains.steps.size()));
  clear_device(elsewhere.data(), sizeof(Index));
  for_each("voxspan::skeleton::erase", chains.chains.size(),
           walking::Erase{cloud.web(), chains.chains.data(), chains.steps.data(), erasures,
                          cloud.is_gone.data(), elsewhere.data()},
           fewest_chains);
  if (is_alone) return;
  Buffer<Index> voxels = download(elsewhere.data() + 1, download(elsewhere.data(), 1)[0]);
  cloud.mark(to_their_planes(cloud.context(), std::move(voxels)), cloud.is_gone.data());
}

}  // namespace voxspan::skeleton
