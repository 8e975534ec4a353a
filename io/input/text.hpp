#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/shape.hpp"

namespace voxspan::io {

/// "12 x 21 x 70"
std::string lengths_text(std::span<const Index> lengths);
/// The shortest text that reads back as the same value.
std::string number_text(double value);
/// "a, b, c and 7 more"
std::string list_text(const std::vector<std::string>& items, std::size_t most = 12);
std::string lowered(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Nothing unless the whole text, apart from spaces round it, is such a number.
std::optional<Index> parse_count(std::string_view text);
std::optional<double> parse_real(std::string_view text);

}  // namespace voxspan::io
