#pragma once

#include "core/skeleton/cloud.hpp"

namespace voxspan::skeleton {

/// Collective. Leaves lines one voxel thin, without the twigs that are no longer than `prune` times
/// the diameter where they branch off. It keeps every object, tunnel and cavity, and the ties to
/// the border.
void prune_twigs(const Cloud& cloud, double prune);

}  // namespace voxspan::skeleton
