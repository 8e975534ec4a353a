#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <utility>

namespace voxspan::io {

/// The same under every name and link.
using FileId = std::pair<dev_t, ino_t>;

/// Nothing if there is no such file.
inline std::optional<FileId> id_of(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

}  // namespace voxspan::io
