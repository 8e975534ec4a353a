#pragma once

#include <string_view>

#include "io/input/stored_volume.hpp"

namespace voxspan::io {

struct Format {
  std::string_view name;
  /// `head` is the start of the file, and empty for a folder or a glob.
  bool (*recognises)(const VolumeSpec& spec, std::string_view head);
  /// Reads headers only, and throws InputError. Null if this build lacks the format's library.
  StoredVolume (*open)(const VolumeSpec& spec);
  std::string_view library = {};
};

Format raw_format();
Format npy_format();
Format tiff_format();
Format tiff_slices_format();
Format hdf5_format();

/// Throws InputError if the file is missing, or in no format that this build reads.
Format format_of(const VolumeSpec& spec);

/// Opens the file in its format, and checks that it holds an array of a usable rank.
StoredVolume open_stored(const Format& format, const VolumeSpec& spec);

}  // namespace voxspan::io
