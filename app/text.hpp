#pragma once

#include <string>
#include <string_view>

#include "core/base/shape.hpp"
#include "io/export/text.hpp"

namespace voxspan::app {

/// "400 x 300 x 200"
std::string shape_text(const Shape& shape);
/// One line of a table of two columns.
std::string row(std::string_view heading, std::string_view text);

}  // namespace voxspan::app
