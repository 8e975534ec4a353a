#pragma once

#include <filesystem>
#include <string>

namespace voxspan::io {

/// The text of `voxspan inspect`. All of it is YAML: what it found is in comments, and it ends with
/// a config that runs as printed. `dataset` may be empty. Throws InputError.
std::string inspect(const std::filesystem::path& file, const std::string& dataset, int workers);

}  // namespace voxspan::io
