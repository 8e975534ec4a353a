#pragma once

#include "io/input/open_volume.hpp"
#include "io/input/stored_volume.hpp"

namespace voxspan::io {

/// Sets the voxel size of `opened`, whose axes and shape are known, from the first statement that
/// is usable, and warns of those before it.
void choose_voxel_size(const StoredVolume& stored, const VolumeSpec& spec, OpenedVolume& opened);

}  // namespace voxspan::io
