#include <algorithm>

#include "io/input/headers/tiff_description.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace voxspan;

/// ImageJ's, OME's and tifffile's descriptions, for pages of 4 x 6 pixels, grey and RGB.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const Index samples : {1, 3}) {
    try {
      const io::TiffDescription description =
          io::parse_tiff_description(fuzz::as_text(data, size), 24 * samples, samples);
      const std::vector<Index>& lengths = description.page_lengths;
      fuzz::require(lengths.size() <= 4, "the pages run through at most four axes");
      fuzz::require(std::ranges::all_of(lengths, [](Index length) { return length > 1; }),
                    "each of those is longer than 1");
      fuzz::require(description.page_axes.empty() || description.page_axes.size() == lengths.size(),
                    "all of those have a name, or none");
    } catch (const io::HeaderError&) {
      continue;
    }
  }
  return 0;
}
