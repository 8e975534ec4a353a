#pragma once

#include <optional>
#include <string_view>

namespace voxspan::io {

/// How many micrometres `unit` is, if it is a known unit of length.
std::optional<double> micrometres_in(std::string_view unit);

}  // namespace voxspan::io
