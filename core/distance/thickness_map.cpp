#include "core/distance/thickness_map.hpp"

#include <algorithm>

#include "core/distance/balls.hpp"
#include "core/distance/column_bands.hpp"
#include "core/squares/axes.hpp"
#include "core/volume/halo.hpp"

namespace voxspan {
namespace {

/// Takes the balls of a few planes at a time, its own and then other ranks', to all of its planes
/// that they reach. The largest ball wins in any order, so their size does not bound the memory.
class BallPainter {
 public:
  /// `largest` is each plane's largest square.
  BallPainter(RankContext& context, const Buffer<Index>& largest, VolumeStore& radii)
      : context_(context),
        axes_(axes_of(context.frame, false)),
        nesting_(axes_, std::ranges::max(largest)),
        radii_(radii) {
    for (const Index square : largest) {
      reach_.push_back(axes_[0].steps_within(static_cast<std::uint64_t>(square)));
    }
    // Their squares in three places (sent, received and raised), and their balls.
    const auto fits = [&](Index planes) {
      const Index bytes =
          3 * planes * radii.plane_bytes() + Balls::bytes_for(context.frame.shape, planes);
      return static_cast<std::size_t>(bytes) <= working_bytes(context.plan);
    };
    // Where two parts meet, the voxels search twice.
    const Index most_voxels = Index{1} << (kernels_on_host() ? 28U : 30U);
    const Index deepest = divide_up(most_voxels, context.frame.shape.plane_voxels());
    depth_ = first_where({1, std::min(deepest, axes_[0].length)},
                         [&](Index planes) { return !fits(planes + 1); });
  }

  void paint_own(SlabSource& distances) {
    for (const Range& planes : cut(context_.own_planes())) {
      paint(planes, distances.values(planes).values);
      context_.reached("thickness", planes.end);
    }
  }

  /// Collective.
  void paint_others(SlabSource& distances) {
    const auto reaching = [&](Range held, Range own) {
      return parts_where(held, [&](Index z) { return overlap(covered_by(z), own); });
    };
    pass_planes(context_, distances, reaching,
                [&](Range centres, const DeviceArray<std::byte>& squares) {
                  paint(centres, {squares.data(), radii_.info().type});
                });
  }

 private:
  [[nodiscard]] std::vector<Range> cut(Range planes, std::vector<Range> parts = {}) const {
    for (Index z = planes.begin; z < planes.end; z += depth_) {
      parts.push_back({z, std::min(z + depth_, planes.end)});
    }
    return parts;
  }

  /// What the balls of plane `z` cover. It may pass the ends of the axis.
  [[nodiscard]] Range covered_by(Index z) const {
    const Index reach = reach_[static_cast<std::size_t>(z)];
    return {z - reach, z + reach + 1};
  }

  [[nodiscard]] bool overlap(Range covered, Range planes) const {
    const Index period = axes_[0].ends == Ends::other_end ? axes_[0].length : 0;
    return !planes.empty() &&
           std::ranges::any_of(std::array{-period, Index{0}, period}, [&](Index by) {
             return covered.begin + by < planes.end && planes.begin < covered.end + by;
           });
  }

  /// Parts of `planes` that hold all for which `matters`. They cluster at the two ends.
  template <class Predicate>
  [[nodiscard]] std::vector<Range> parts_where(Range planes, const Predicate& matters) const {
    const Index middle = planes.begin + planes.size() / 2;
    std::array<Range, 2> halves{{{planes.begin, middle}, {middle, planes.end}}};
    for (Range& half : halves) {
      while (!half.empty() && !matters(half.begin)) ++half.begin;
      while (!half.empty() && !matters(half.end - 1)) --half.end;
    }
    if (halves[0].end == halves[1].begin) return cut({halves[0].begin, halves[1].end});
    return cut(halves[1], cut(halves[0]));
  }

  void paint(Range centres, Dense squares) {
    const Balls balls(axes_, nesting_, centres, squares);
    Range covered = centres;
    for (Index z = centres.begin; z < centres.end; ++z) {
      covered = {std::min(covered.begin, covered_by(z).begin),
                 std::max(covered.end, covered_by(z).end)};
    }
    const auto is_covered = [&](Index z) { return overlap(covered, {z, z + 1}); };
    for (const Range& planes : parts_where(context_.own_planes(), is_covered)) {
      radii_.update(planes, [&](void* radii) { balls.raise(planes, {radii, squares.type}); });
      context_.ranks.poll();
    }
  }

  RankContext& context_;
  PerAxis<Axis> axes_;
  Nesting nesting_;
  VolumeStore& radii_;
  /// For each plane, how many to each side its balls reach.
  Buffer<Index> reach_;
  Index depth_ = 1;
};

}  // namespace

std::unique_ptr<VolumeStore> map_thickness(RankContext& context, SlabSource& distances) {
  const Timed measuring(context.clock, "thickness");
  auto radii = std::make_unique<VolumeStore>(context, distances.info().type);
  Buffer<Index> largest(static_cast<std::size_t>(context.frame.shape.z), 0);
  for (const Range& planes : context.slabs) {
    const DenseSlab slab = distances.values(planes);
    radii->write(planes, slab.values.data);
    std::ranges::copy(largest_in_planes(context.grid_of(planes), slab.values),
                      largest.begin() + planes.begin);
  }
  context.ranks.sum(largest);
  if (std::ranges::max(largest) == infinite_square) return radii;
  BallPainter painter(context, largest, *radii);
  painter.paint_own(distances);
  painter.paint_others(distances);
  return radii;
}

}  // namespace voxspan
