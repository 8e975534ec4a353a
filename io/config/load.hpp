#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/config/config.hpp"

namespace voxspan::io {

/// Reads and checks a config, without opening any volume. Throws InputError.
/// `settings` are the KEY=VALUE of `--set`; `measurements` is what `measure` may hold.
ConfigFile load_config(const std::filesystem::path& file, const std::vector<std::string>& settings,
                       const std::vector<std::string>& measurements);

/// Reads back what `resolved_yaml` wrote.
Config parse_resolved_yaml(const std::string& text);

}  // namespace voxspan::io
