#pragma once

#include <string>

#include "io/config/config.hpp"

namespace voxspan::io {

/// The config with its defaults spelt out, enough to run again from any folder. `resources` is
/// left out: it describes the machine, and a result is the same on every machine.
std::string resolved_yaml(const Config& config);

/// Equal for two configs exactly when one may resume the other.
inline std::string analysis_identity(const Config& config) { return resolved_yaml(config); }

}  // namespace voxspan::io
