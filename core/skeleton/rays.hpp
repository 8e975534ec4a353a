#pragma once

#include "core/skeleton/lines.hpp"
#include "core/volume/store.hpp"

namespace voxspan::skeleton {

/// Runs from a voxel's centre until it leaves the object, the volume or its limit.
struct Ray {
  Index number;
  Voxel start;
  /// The voxels that it has moved by. Neither wraps.
  Voxel steps;
  /// A unit vector, or 0.
  Vector way;
  double limit;
  double length;
  bool has_ended;

  /// Along an axis that has ends, it may lie beyond them.
  [[nodiscard]] VOXSPAN_INLINE Index coordinate(const Domain& domain, std::size_t axis) const {
    const Index period = domain.shape.lengths()[axis];
    const Index moved = Index{start[axis]} + steps[axis];
    return domain.periodic[axis] ? (moved % period + period) % period : moved;
  }
};

/// Collective. Takes all of this rank's rays to their ends, wherever those lie.
void cast_rays(RankContext& context, SlabSource& numbers, const DeviceArray<Ray>& rays);

/// Moves them until they end, or leave these planes.
void advance_rays(const Frame& frame, Range planes, Dense numbers, const DeviceArray<Ray>& rays);

}  // namespace voxspan::skeleton
