// Voxels that are all each other's neighbours share a corner, so the cliques of the links have the
// topology of the voxels. A link can go without changing it if the points linked to both of its
// ends include one that is linked to all the others: an edge collapse. The longest go first.
//
// A point looks only at links among its neighbours and itself, and cuts only its own. So points of
// one colour, which are no neighbours, can all do so at once.

#include "core/skeleton/links.hpp"

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"

namespace voxspan::skeleton {
namespace linking {

constexpr auto label = "voxspan::skeleton::links";

struct Ways {
  Web web;
  Around* of;

  /// The links of a point that lead to where its neighbour has one too.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Around shared(Index point, int direction) const {
    Around theirs = load_shared(of + web.neighbour(point, direction));
    const Voxel step = step_of(direction);
    VOXSPAN_UNROLL
    for (std::size_t axis = 0, stride = 9; axis < 3; ++axis, stride /= 3) {
      // Without those that leave the point's cube.
      const Around level = level_along(axis);
      theirs &= ~((step[axis] > 0 ? level << stride : 0) | (step[axis] < 0 ? level >> stride : 0));
    }
    const int shift = direction - middle;
    return of[point] & (shift > 0 ? theirs << shift : theirs >> -shift);
  }
};

struct FindTriangles {
  Ways ways;
  const Around* around;
  const std::uint8_t* is_anchor;
  Around* in_triangles;
  std::uint8_t* marks;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    Around found = 0;
    // Pruning has left no other point with just two neighbours that touch.
    if (count_bits(around[point]) > 2 || is_anchor[point] != 0) {
      for (Around left = ways.of[point]; left != 0; left = without_lowest_bit(left)) {
        found |= ways.shared(point, lowest_bit(left));
      }
    }
    in_triangles[point] = found;
    marks[point] = found != 0 ? 1 : 0;
  }
};

struct FindColours {
  Web web;
  const Id* points;
  std::uint8_t* colours;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    int colour = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Colours along = Colours::along(web.domain, axis);
      colour = colour * along.count() + along.at(web.points[points[i]].at[axis]);
    }
    colours[i] = static_cast<std::uint8_t>(colour);
  }
};

struct Collapse {
  Ways ways;
  const Id* points;
  const std::uint8_t* colours;
  const Around* in_triangles;
  int colour;
  Around kind;
  std::uint8_t* has_cut;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_redundant(Id point, int direction) const {
    const Around common = ways.shared(point, direction);
    for (Around left = common; left != 0; left = without_lowest_bit(left)) {
      const int apex = lowest_bit(left);
      if ((common & ~towards(apex) & ~ways.shared(point, apex)) == 0) return true;
    }
    return false;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (colours[i] != colour) return;
    const Id point = points[i];
    const Around tried = ways.of[point] & in_triangles[point] & kind;
    ways.web.for_each_neighbour(point, tried, [&](Id other, int direction) {
      if (!is_redundant(point, direction)) return;
      ways.of[point] &= ~towards(direction);
      atomic_add(ways.of + other, 0 - towards(opposite(direction)));
      if (load_shared(has_cut) == 0) store_shared(has_cut, std::uint8_t{1});
    });
  }
};

/// Cuts the links that the other end has cut.
struct Agree {
  Ways ways;
  const Id* points;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Id point = points[i];
    Around kept = ways.of[point];
    ways.web.for_each_neighbour(point, kept, [&](Id other, int direction) {
      if (!has_bit(load_shared(ways.of + other), opposite(direction))) kept &= ~towards(direction);
    });
    store_shared(ways.of + point, kept);
  }
};

/// A voxel within a junction that is left with one link is no end.
struct MarkWhiskers {
  const Around* ways;
  const Around* around;
  const std::uint8_t* is_anchor;
  std::uint8_t* marks;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    marks[point] =
        static_cast<std::uint8_t>(int{count_bits(ways[point]) == 1} &
                                  int{count_bits(around[point]) > 1} & int{is_anchor[point] == 0});
  }
};

/// The point that they hang on cuts them, since it must keep one link.
struct CutWhiskers {
  Ways ways;
  const std::uint8_t* marks;
  std::uint8_t* has_cut;

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    Around& own = ways.of[point];
    ways.web.for_each_neighbour(point, own, [&](Id other, int direction) {
      if (marks[other] == 0 || count_bits(own) == 1) return;
      own &= ~towards(direction);
      store_shared(has_cut, std::uint8_t{1});
    });
  }
};

class Linker {
 public:
  Linker(const Cloud& cloud, const Links& links)
      : cloud_(cloud), links_(links), ways_{cloud.web(), links.ways.data()} {
    copy_on_device(ways_.of, cloud.around.data(), cloud.around.bytes());
    cloud.share(links.ways);
  }

  /// Returns whether any rank has cut a link.
  bool collapse() {
    for_each(label, cloud_.own(),
             FindTriangles{ways_, cloud_.around.data(), cloud_.is_anchor.data(),
                           links_.in_shell.data(), marks_.data()},
             fewest_points);
    const DeviceArray<Id> points = list_marked(marks_.data(), cloud_.own());
    const DeviceArray<std::uint8_t> colours(points.size());
    for_each(label, points.size(), FindColours{ways_.web, points.data(), colours.data()},
             fewest_points);
    const auto count = [&](std::size_t axis) {
      return Colours::along(ways_.web.domain, axis).count();
    };
    const int in_a_plane = count(1) * count(2);
    for (const Around kind : {across_corners, across_edges, across_faces}) {
      for (int colour = 0; colour < count(0) * in_a_plane; ++colour) {
        for_each(label, points.size(),
                 Collapse{ways_, points.data(), colours.data(), links_.in_shell.data(), colour,
                          kind, flag_.data()},
                 fewest_points);
        if ((colour + 1) % in_a_plane == 0 && cloud_.context().members.size() > 1) agree(points);
      }
    }
    return cloud_.is_raised(flag_);
  }

  /// The same.
  bool cut_whiskers() {
    for_each(label, cloud_.own(),
             MarkWhiskers{ways_.of, cloud_.around.data(), cloud_.is_anchor.data(), marks_.data()},
             fewest_points);
    cloud_.share(marks_);
    for_each(label, cloud_.own(), CutWhiskers{ways_, marks_.data(), flag_.data()}, fewest_points);
    agree(list_marked(marks_.data(), cloud_.own()));
    return cloud_.is_raised(flag_);
  }

 private:
  void agree(const DeviceArray<Id>& points) const {
    cloud_.share(links_.ways);
    for_each(label, points.size(), Agree{ways_, points.data()}, fewest_points);
    cloud_.share(links_.ways);
  }

  const Cloud& cloud_;
  const Links& links_;
  Ways ways_;
  DeviceArray<std::uint8_t> marks_ = cloud_.no_marks();
  DeviceArray<std::uint8_t> flag_ = DeviceArray<std::uint8_t>::zeros(1);
};

}  // namespace linking

Links links_of(const Cloud& cloud) {
  Links links{DeviceArray<Around>(cloud.with_ghosts()), DeviceArray<Around>(cloud.own())};
  linking::Linker linker(cloud, links);
  while (linker.collapse()) continue;
  while (linker.cut_whiskers()) continue;
  return links;
}

}  // namespace voxspan::skeleton
