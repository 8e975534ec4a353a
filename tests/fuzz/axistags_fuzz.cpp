#include <algorithm>
#include <cmath>

#include "io/input/headers/axistags.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace voxspan;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const io::AxisTags tags = io::parse_axistags(fuzz::as_text(data, size));
    fuzz::require(tags.letters.size() >= 2 && tags.letters.size() <= 5, "there are 2 to 5 axes");
    fuzz::require(tags.resolutions.size() == tags.letters.size(), "each axis has a resolution");
    fuzz::require(std::ranges::all_of(tags.resolutions, [](double r) { return std::isfinite(r); }),
                  "resolutions are finite");
  } catch (const io::HeaderError&) {
    return 0;
  }
  return 0;
}
