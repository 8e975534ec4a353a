#include "io/output/length_unit.hpp"

#include <array>
#include <utility>

namespace voxspan::io {

std::optional<double> micrometres_in(std::string_view unit) {
  static constexpr auto units = std::to_array<std::pair<std::string_view, double>>({
      {"pm", 1e-6},        {"picometer", 1e-6}, {"picometre", 1e-6}, {"\u00C5", 1e-4},
      {"\u212B", 1e-4},    {"angstrom", 1e-4},  {"nm", 1e-3},        {"nanometer", 1e-3},
      {"nanometre", 1e-3}, {"um", 1},           {"\u00B5m", 1},      {"\u03BCm", 1},
      {"micron", 1},       {"micrometer", 1},   {"micrometre", 1},   {"mm", 1e3},
      {"millimeter", 1e3}, {"millimetre", 1e3}, {"cm", 1e4},         {"centimeter", 1e4},
      {"centimetre", 1e4}, {"m", 1e6},          {"meter", 1e6},      {"metre", 1e6},
      {"inch", 25400},
  });
  constexpr std::size_t shortest_plural = 6;  // "ms" is no length.
  if (unit.size() >= shortest_plural && unit.ends_with('s')) unit.remove_suffix(1);
  for (const auto& [name, micrometres] : units) {
    if (name == unit) return micrometres;
  }
  return std::nullopt;
}

}  // namespace voxspan::io
