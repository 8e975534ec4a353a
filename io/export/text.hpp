#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/shape.hpp"

/// Numbers as people read them, in summaries and reports.
namespace voxspan {

/// "1,234,567"
std::string count_text(Index count);
/// "1 rank", "4 ranks"
std::string counted(Index count, std::string_view noun);
std::string number_text(double value, int digits = 6);
/// "19.645 %"
std::string percent_text(double fraction);
/// "0.25 s", "3 min 20 s", "2 h 5 min"
std::string duration_text(double seconds);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

}  // namespace voxspan
