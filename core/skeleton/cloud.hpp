#pragma once

// What the thinning leaves, as points that know their neighbours. Each stays with the rank that
// holds its plane. A rank's own come first, in raster order. Then come the ghosts: copies of those
// in the plane below its own, and then of those above.

#include "core/exec/lists.hpp"
#include "core/skeleton/lines.hpp"
#include "core/volume/context.hpp"

namespace voxspan::skeleton {

/// The cloud as kernels see it.
struct Web {
  /// What a walk needs of a point. It lies apart, so that more of them stay in the cache.
  struct Knot {
    /// Its neighbours at the start. A ghost has only those that are no ghosts.
    Around linked;
    /// Where they are listed.
    Id first;
  };

  Domain domain;
  Ruler ruler;
  Range planes;
  /// Whether the first of those follows the last.
  bool closes_ring;
  Index own;
  Index ghosts_below;
  const Point* points;
  /// For the rows of those planes, then of the ghosts' two, then the end.
  const Index* row_starts;
  const Knot* knots;
  const Id* neighbours;

  /// There must have been one in that direction at the start.
  [[nodiscard]] VOXSPAN_INLINE Id neighbour(Index point, int direction) const {
    const Knot knot = knots[point];
    return neighbours[knot.first + count_bits(knot.linked & (towards(direction) - 1))];
  }

  /// Calls visit(neighbour, direction) for each of `ways`.
  template <class Visit>
  VOXSPAN_INLINE void for_each_neighbour(Index point, Around ways, const Visit& visit) const {
    for (; ways != 0; ways = without_lowest_bit(ways)) {
      visit(neighbour(point, lowest_bit(ways)), lowest_bit(ways));
    }
  }

  [[nodiscard]] VOXSPAN_INLINE Index index_of(Index point) const {
    return raster_index(domain.shape, points[point].at);
  }

  /// The point at `x` of a row, which must have one.
  [[nodiscard]] VOXSPAN_INLINE Id find(Index row, int x) const {
    return static_cast<Id>(first_where({row_starts[row], row_starts[row + 1] - 1},
                                       [&](Index point) { return points[point].at[2] >= x; }));
  }

  /// The same for a voxel of this rank's planes.
  [[nodiscard]] VOXSPAN_INLINE Id find(const Voxel& at) const {
    return find((at[0] - planes.begin) * domain.shape.y + at[1], at[2]);
  }
};

class Cloud {
 public:
  /// Collective. `own` are this rank's points, in raster order.
  Cloud(RankContext& context, DeviceArray<Point> own);

  [[nodiscard]] const Web& web() const { return web_; }
  [[nodiscard]] RankContext& context() const { return context_; }
  [[nodiscard]] Index own() const { return web_.own; }
  [[nodiscard]] Index with_ghosts() const { return points_.size(); }

  /// The rank below (0) or above (1), if it is another.
  [[nodiscard]] int neighbour(std::size_t side) const { return sides_[side].rank; }

  /// With both neighbours. Gives the ghosts the values of their points.
  template <class T>
  void share(const DeviceArray<T>& values) const {
    const auto swap_with = [&](const Side& side) {
      return FaceSwap::of(side.rank, values.data() + side.face.begin, side.face.size(),
                          values.data() + side.ghosts.begin, side.ghosts.size());
    };
    if (with_ghosts() > 0) swap_faces(context_.ranks, swap_with(sides_[0]), swap_with(sides_[1]));
  }

  /// A mark of 0 for each point and ghost.
  [[nodiscard]] DeviceArray<std::uint8_t> no_marks() const {
    return DeviceArray<std::uint8_t>::zeros(with_ghosts());
  }

  /// Sets the marks of the points at these raster indices, which lie in this rank's planes, to 1.
  void mark(const Buffer<Index>& voxels, std::uint8_t* marks) const;

  /// Sets the voxels of some of this rank's planes to 1 where a point is left, and the others to 0.
  void paint(Range planes, std::uint8_t* values) const;

  /// Collective. Whether a kernel has set this flag on any rank. It clears it.
  [[nodiscard]] bool is_raised(const DeviceArray<std::uint8_t>& flag) const;

  /// For each point: its neighbours that are left, whether it ties its object to the border, and
  /// anything but 0 once it is gone.
  DeviceArray<Around> around;
  DeviceArray<std::uint8_t> is_anchor;
  DeviceArray<std::uint8_t> is_gone;

 private:
  struct Side {
    int rank = Ranks::nobody;
    Range face;
    Range ghosts;
  };

  void add_ghosts();
  void link();

  RankContext& context_;
  std::array<Side, 2> sides_;
  Web web_{};
  DeviceArray<Point> points_;
  DeviceArray<Index> row_starts_;
  DeviceArray<Web::Knot> knots_;
  DeviceArray<Id> neighbours_;
};

}  // namespace voxspan::skeleton
