#pragma once

#include "io/input/hdf5/arrays.hpp"

namespace voxspan::io {

/// One source of a virtual dataset.
struct VirtualSource {
  std::filesystem::path file;
  std::string dataset;
  /// As opened, without its reader, so that thousands of sources do not hold thousands of files.
  StoredArray outline;
  /// Where its values come from and go to; unset unless they make up one box.
  std::optional<Box> from;
  std::optional<Box> to;
};

/// Opens each in turn, since HDF5 reads fill values in place of one that is missing or too small.
/// Throws InputError in those cases.
std::vector<VirtualSource> virtual_sources(const Dataset& dataset, Dependencies& dependencies);

}  // namespace voxspan::io
