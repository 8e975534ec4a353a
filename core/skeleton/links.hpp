#pragma once

#include "core/skeleton/cloud.hpp"

namespace voxspan::skeleton {

/// Which neighbours of each point count for the graph. Where lines meet, three voxels are often
/// each other's neighbours, which would be a loop that the object does not have.
struct Links {
  /// A point that had neighbours may have lost its part in the graph to them.
  DeviceArray<Around> ways;
  /// Those that are still part of a triangle, as only the links of a cavity's shell are.
  DeviceArray<Around> in_shell;
};

/// Collective.
Links links_of(const Cloud& cloud);

}  // namespace voxspan::skeleton
