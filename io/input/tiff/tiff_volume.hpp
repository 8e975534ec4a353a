#pragma once

#include "io/input/stored_volume.hpp"

namespace voxspan::io {

/// The pages of one file, arranged as its description says.
StoredVolume open_tiff_pages(const VolumeSpec& spec, const std::filesystem::path& file);

/// The folder or glob that `spec` names.
StoredVolume open_tiff_slices(const VolumeSpec& spec);

/// One plane from each file, in the order given.
StoredVolume open_tiff_planes(const VolumeSpec& spec, std::vector<std::filesystem::path> files);

}  // namespace voxspan::io
