#pragma once

#include "core/flow/system.hpp"

namespace voxspan::flow {

/// Collective. Blocks::passages for `system`, which is that of `voxels`.
DeviceArray<Unknowns> find_passages(Ranks& ranks, transport::VoxelNodes& voxels,
                                    const System& system);

}  // namespace voxspan::flow
