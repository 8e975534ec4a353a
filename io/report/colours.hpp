#pragma once

#include <cstdint>
#include <string>

#include "io/report/png.hpp"

namespace voxspan::io::report {

/// From black at 1 to white at 255.
Palette grey_palette();

/// Gives neighbouring labels different colours. The largest component often fills the picture, so
/// it has a quiet one to itself.
class LabelColours {
 public:
  explicit LabelColours(double largest_label);

  [[nodiscard]] const Palette& palette() const { return palette_; }
  [[nodiscard]] std::uint8_t index_of(double label) const;
  /// "rgb(1,2,3)"
  [[nodiscard]] std::string css_of(double label) const;

 private:
  double largest_label_;
  Palette palette_{};
};

}  // namespace voxspan::io::report
