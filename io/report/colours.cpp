#include "io/report/colours.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxspan::io::report {
namespace {

constexpr std::uint8_t largest_index = 255;
constexpr Colour largest_colour{74, 120, 181};

/// All three are from 0 to 1.
Colour from_hue(double hue, double saturation, double brightness) {
  const auto channel = [&](double offset) {
    const double sector = std::fmod(offset + 6 * hue, 6);
    const double dimming = saturation * std::clamp(std::min(sector, 4 - sector), 0.0, 1.0);
    return static_cast<std::uint8_t>(std::lround(255 * brightness * (1 - dimming)));
  };
  return {channel(5), channel(3), channel(1)};
}

}  // namespace

Palette grey_palette() {
  Palette palette{};
  for (std::size_t i = 1; i < palette.size(); ++i) {
    palette[i].fill(static_cast<std::uint8_t>((i - 1) * 255 / 254));
  }
  return palette;
}

LabelColours::LabelColours(double largest_label) : largest_label_(largest_label) {
  // From violet through red to cyan, which leaves the blues to the largest.
  constexpr double first_hue = 0.74;
  constexpr double hue_range = 0.78;
  for (int i = 1; i < largest_index; ++i) {
    const double hue = first_hue + hue_range * std::fmod(i * std::numbers::phi, 1);
    palette_[i] = from_hue(hue, 0.76 - 0.15 * (i % 3), i % 2 == 0 ? 0.85 : 1);
  }
  palette_[largest_index] = largest_colour;
}

std::uint8_t LabelColours::index_of(double label) const {
  if (!std::isfinite(label) || label < 1) return 0;
  if (label == largest_label_) return largest_index;
  return static_cast<std::uint8_t>(1 + std::fmod(label - 1, largest_index - 1));
}

std::string LabelColours::css_of(double label) const {
  const auto [red, green, blue] = palette_[index_of(label)];
  return "rgb(" + std::to_string(red) + "," + std::to_string(green) + "," + std::to_string(blue) +
         ")";
}

}  // namespace voxspan::io::report
