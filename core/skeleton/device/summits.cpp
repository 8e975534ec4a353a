#include "core/exec/launch.hpp"
#include "core/exec/lists.hpp"
#include "core/label/forest.hpp"
#include "core/skeleton/anchors.hpp"
#include "core/support/error.hpp"

namespace voxspan::skeleton {
namespace summiting {

struct Patches {
  Shape shape;
  Index count;
  const Point* points;
  Index* indices;
  Forest forest;
  /// At each root, the largest square of its patch.
  Word* deepest;
};

struct Plant {
  Patches all;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    all.indices[i] = raster_index(all.shape, all.points[i].at);
    all.forest.set_parent(static_cast<Id>(i), static_cast<Id>(i));
    all.deepest[i] = 0;
  }
};

struct Join {
  Patches all;
  int part;

  /// Of each two opposite directions, the one in which the patch may go on.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Around ways_of(const Point& point) const {
    Around ways = point.around & (towards(middle) - 1);
    if (part == wall) return ways;
    // On a face of the box, a diagonal adds nothing if a neighbour lies beside it.
    const Around faces = point.around & across_faces & level_along(part / 2);
    VOXSPAN_UNROLL
    for (std::size_t axis = 0, stride = 9; axis < 3; ++axis, stride /= 3) {
      const Around level = faces & level_along(axis);
      ways &= ~(level << stride | level >> stride);
    }
    return ways & level_along(part / 2);
  }

  /// The point at a raster index, or another if there is none. It is seldom far before `near`.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index find(Index index, Index near) const {
    Range within{near, all.count - 1};
    for (Index stride = 1; within.begin > 0 && all.indices[within.begin] > index; stride *= 2) {
      within = {within.begin > stride ? within.begin - stride : 0, within.begin};
    }
    return first_where(within, [&](Index i) { return all.indices[i] >= index; });
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    for (Around ways = ways_of(all.points[i]); ways != 0; ways = without_lowest_bit(ways)) {
      const Index index = raster_index(all.shape, moved(all.points[i].at, lowest_bit(ways)));
      const Index other = find(index, i);
      if (all.indices[other] == index) all.forest.unite(static_cast<Id>(i), static_cast<Id>(other));
    }
  }
};

struct Sound {
  Patches all;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    atomic_extreme<true>(all.deepest + all.forest.root(static_cast<Id>(i)),
                         static_cast<Word>(all.points[i].square));
  }
};

struct MarkSummits {
  Patches all;
  std::uint8_t* marks;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Word deepest = all.deepest[all.forest.root(static_cast<Id>(i))];
    marks[i] = static_cast<Word>(all.points[i].square) == deepest ? 1 : 0;
  }
};

struct ListSummits {
  Patches all;
  const Id* places;
  Summit* summits;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    summits[i] = {all.forest.root(places[i]), all.points[places[i]].at};
  }
};

}  // namespace summiting

Buffer<Summit> find_summits(const Shape& shape, const DeviceArray<Point>& points, int part) {
  using namespace summiting;
  constexpr auto label = "voxspan::skeleton::summits";
  const Index count = points.size();
  if (count == 0) return {};
  if (count >= Forest::parent_mark) {
    throw InputError(
        "skeleton: more than 2^31 voxels lie on one part of the border. Crop the volume with "
        "input.region");
  }
  const DeviceArray<Index> indices(count);
  const DeviceArray<Id> parents(count);
  const DeviceArray<Word> deepest(count);
  const DeviceArray<std::uint8_t> marks(count);
  const Patches all{shape, count, points.data(), indices.data(), {parents.data()}, deepest.data()};
  for_each(label, count, Plant{all}, fewest_points);
  for_each(label, count, Join{all, part}, fewest_points);
  for_each(label, count, Sound{all}, fewest_points);
  for_each(label, count, MarkSummits{all, marks.data()}, fewest_points);
  const DeviceArray<Id> places = list_marked(marks.data(), count);
  const DeviceArray<Summit> summits(places.size());
  for_each(label, places.size(), ListSummits{all, places.data(), summits.data()}, fewest_points);
  return download(summits);
}

}  // namespace voxspan::skeleton
