#include "core/skeleton/paths.hpp"

#include "core/exec/launch.hpp"
#include "core/skeleton/links.hpp"

namespace voxspan::skeleton {
namespace tracing {

constexpr auto label = "voxspan::skeleton::paths";

struct MarkJoints {
  const Around* around;
  const std::uint8_t* is_gone;
  const Around* ways;
  const Around* in_shell;
  std::uint8_t* is_joint;
  Around* directions;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    const bool is_left_out = is_gone[point] != 0 || (ways[point] == 0 && around[point] != 0);
    is_joint[point] = count_bits(ways[point]) != 2 && !is_left_out ? 1 : 0;
    directions[point] = ways[point] & ~in_shell[point];
  }
};

/// Of the points that no path has passed, those before both of their neighbours may begin a ring.
struct MarkRings {
  Web web;
  const Around* ways;
  /// It takes those that have been passed, and leaves these.
  std::uint8_t* marks;
  Around* directions;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    bool may_begin = marks[point] == 0 && count_bits(ways[point]) == 2;
    if (may_begin) {
      web.for_each_neighbour(point, ways[point], [&](Id other, int /*direction*/) {
        may_begin &= web.index_of(point) < web.index_of(other);
      });
      directions[point] = towards(lowest_bit(ways[point]));
    }
    marks[point] = may_begin ? 1 : 0;
  }
};

/// Also places their steps after the others'.
struct AdoptRings {
  Chain* rings;
  Index steps_before;
  std::uint8_t* is_joint;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    is_joint[rings[i].last] = 1;
    rings[i].steps = {rings[i].steps.begin + steps_before, rings[i].steps.end + steps_before};
  }
};

struct ListJoints {
  Web web;
  const Id* points;
  const Around* in_shell;
  Joint* joints;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Point& point = web.points[points[i]];
    joints[i] = {point.at, in_shell[points[i]], point.number, point.square};
  }
};

struct ListPaths {
  Ruler ruler;
  const Chain* chains;
  const Step* steps;
  Vector* room;
  Path* paths;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double bridge_length(const Chain& chain) const {
    const Chain::End& first = chain.ends[0];
    const Chain::End& last = chain.ends[1];
    if (first.links < 3 || last.links < 3) return HUGE_VAL;
    // Voxels that touch are one junction, however thin the object.
    const double chord = norm(ruler.between(first.at, last.at));
    if (chain.steps.size() == 2) return chord;
    const double radius =
        std::fmax(ruler.radius(first.widest_square), ruler.radius(last.widest_square));
    if (chord > radius) return HUGE_VAL;
    Line line(ruler, steps + chain.steps.begin, chain.steps.size(),
              room + Line::room_for_a_step * chain.steps.begin);
    line.smooth();
    const double length = line.length();
    return length <= radius ? length : HUGE_VAL;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Chain& chain = chains[i];
    paths[i] = {chain.number,
                {chain.ends[0].at, chain.ends[1].at},
                chain.ends[0].way,
                bridge_length(chain)};
  }
};

template <class T>
void append(DeviceArray<T>& all, DeviceArray<T> more) {
  std::vector<DeviceArray<T>> both;
  both.push_back(std::move(all));
  both.push_back(std::move(more));
  all = joined(std::move(both));
}

/// Collective. Leaves the joints in `found` too.
void trace_chains(const Cloud& cloud, Paths& found) {
  const Links links = links_of(cloud);
  const Around* const ways = links.ways.data();
  const DeviceArray<std::uint8_t> is_joint(cloud.own());
  const DeviceArray<Around> directions(cloud.own());
  for_each(label, cloud.own(),
           MarkJoints{cloud.around.data(), cloud.is_gone.data(), ways, links.in_shell.data(),
                      is_joint.data(), directions.data()},
           fewest_points);
  const DeviceArray<std::uint8_t> marks = cloud.no_marks();
  found.chains = trace(cloud, {Walk::between_stops, ways, is_joint.data(), marks.data()},
                       is_joint.data(), directions.data());

  for_each(label, cloud.own(), MarkRings{cloud.web(), ways, marks.data(), directions.data()},
           fewest_points);
  Chains rings = trace(cloud, {Walk::round_a_ring, ways, nullptr}, marks.data(), directions.data());
  for_each(label, rings.chains.size(),
           AdoptRings{rings.chains.data(), found.chains.steps.size(), is_joint.data()},
           fewest_points);
  append(found.chains.chains, std::move(rings.chains));
  append(found.chains.steps, std::move(rings.steps));

  const DeviceArray<Id> points = list_marked(is_joint.data(), cloud.own());
  const DeviceArray<Joint> joints(points.size());
  for_each(label, points.size(),
           ListJoints{cloud.web(), points.data(), links.in_shell.data(), joints.data()},
           fewest_points);
  found.joints = download(joints);
}

}  // namespace tracing

Paths trace_paths(const Cloud& cloud) {
  Paths found;
  tracing::trace_chains(cloud, found);
  const auto& [chains, steps] = found.chains;
  const DeviceArray<Vector> room(Line::room_for_a_step * steps.size());
  const DeviceArray<Path> paths(chains.size());
  for_each(
      tracing::label, paths.size(),
      tracing::ListPaths{cloud.web().ruler, chains.data(), steps.data(), room.data(), paths.data()},
      fewest_chains);
  found.paths = download(paths);
  return found;
}

}  // namespace voxspan::skeleton
