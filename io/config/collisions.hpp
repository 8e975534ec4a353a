#pragma once

#include <filesystem>

#include "io/config/batch.hpp"

namespace voxspan::io {

/// Throws InputError if two outputs are one file, or an output is the config or part of an input.
void refuse_collisions(const Batch& batch, const std::filesystem::path& config_file);

}  // namespace voxspan::io
