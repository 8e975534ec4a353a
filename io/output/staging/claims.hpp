#pragma once

#include <filesystem>

#include "io/descriptor.hpp"

// How runs that aim at one output keep out of each other's way. The system drops a run's locks when
// it dies. Where a file system has none, runs still cannot damage each other's HDF5 files.

namespace voxspan::io {

/// Marks a staged file as in use for as long as it is open. False if another run was just clearing
/// it away.
bool claim(const Descriptor& staged);

/// Removes the staged files and the parts that dead runs left for `place`.
void clear_abandoned(const std::filesystem::path& place);

/// Waits a little for other runs to finish publishing in `folder`, and keeps them waiting until the
/// result is closed.
Descriptor take_turn(const std::filesystem::path& folder);

}  // namespace voxspan::io
