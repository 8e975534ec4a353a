#include "io/export/text.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace voxspan {

std::string count_text(Index count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(Index count, std::string_view noun) {
  return count_text(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string number_text(double value, int digits) {
  std::ostringstream text;
  text << std::setprecision(digits) << value;
  return text.str();
}

std::string percent_text(double fraction) { return number_text(100 * fraction, 5) + " %"; }

std::string duration_text(double seconds) {
  if (seconds < 60) return number_text(seconds, 2) + " s";
  const Index whole = std::llround(seconds);
  if (whole < 3600) return count_text(whole / 60) + " min " + count_text(whole % 60) + " s";
  return count_text(whole / 3600) + " h " + count_text(whole / 60 % 60) + " min";
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

}  // namespace voxspan
