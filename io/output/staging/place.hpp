#pragma once

#include <filesystem>

namespace voxspan::io {

/// The absolute path that writing to `target` means: a symbolic link stays, and what it leads to is
/// replaced.
std::filesystem::path place_of(const std::filesystem::path& target);

/// The nearest of the folders above the absolute `place` that exists, or what is in its way.
std::filesystem::path existing_ancestor(const std::filesystem::path& place);

[[noreturn]] void refuse_to_replace(const std::filesystem::path& target);

}  // namespace voxspan::io
