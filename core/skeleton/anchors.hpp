#pragma once

#include "core/objects/selection.hpp"
#include "core/skeleton/point.hpp"

namespace voxspan::skeleton {

/// For each part of the sample's border, the objects' voxels on it in raster order.
using BorderPoints = std::array<DeviceArray<Point>, border_parts>;

/// Collective. The deepest voxel of each patch in which an object meets one part of the border, as
/// ascending raster indices. It takes and returns those in this rank's planes.
Buffer<Index> find_anchors(RankContext& context, const Selection& kept, BorderPoints border);

/// A voxel that is as deep as any of its patch.
struct Summit {
  /// The first point of that.
  Id patch;
  Voxel at;
};

/// In raster order. `points` must have all voxels of some objects on one part.
Buffer<Summit> find_summits(const Shape& shape, const DeviceArray<Point>& points, int part);

}  // namespace voxspan::skeleton
