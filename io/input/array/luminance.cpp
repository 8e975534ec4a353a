#include "io/input/array/luminance.hpp"

#include <limits>

namespace voxspan::io {
namespace {

template <class Load>
void mix(Load load, std::span<double> luminance) {
  const std::size_t count = luminance.size();
  for (std::size_t i = 0; i < count; ++i) {
    luminance[i] = (299 * load(i) + 587 * load(count + i) + 114 * load(2 * count + i)) / 1000;
  }
}

template <class T>
void mix_typed(const void* colours, std::span<double> luminance) {
  mix([values = static_cast<const T*>(colours)](std::size_t i) -> double { return values[i]; },
      luminance);
}

}  // namespace

void mix_luminance(DataType type, const void* colours, std::optional<Number> fill_value,
                   std::span<double> luminance) {
  if (!fill_value) {
    if (type == DataType::uint8) return mix_typed<std::uint8_t>(colours, luminance);
    if (type == DataType::uint16) return mix_typed<std::uint16_t>(colours, luminance);
    if (type == DataType::float32) return mix_typed<float>(colours, luminance);
  }
  mix(
      [&](std::size_t i) {
        const Number value = load_number(type, colours, i);
        return value == fill_value ? std::numeric_limits<double>::quiet_NaN()
                                   : static_cast<double>(value);
      },
      luminance);
}

}  // namespace voxspan::io
