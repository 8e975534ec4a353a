#include "app/text.hpp"

#include <algorithm>

namespace voxspan::app {

std::string row(std::string_view heading, std::string_view text) {
  constexpr std::size_t heading_width = 13;
  std::string line(heading);
  line.resize(std::max(heading_width, heading.size() + 1), ' ');
  return line.append(text) + "\n";
}

}  // namespace voxspan::app
