#pragma once

#include <string>

#include "io/config/config.hpp"

namespace voxspan::io {

/// The config with its defaults spelt out, enough to run again from any folder. `resources` is
/// left out: it describes the machine, and a result is the same on every machine.
std::string resolved_yaml(const Config& config);

}  // namespace voxspan::io
