#include <algorithm>

#include "io/input/headers/npy_header.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace voxspan;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const io::NpyHeader header = io::parse_npy_header(fuzz::as_text(data, size));
    fuzz::require(header.data_offset > 10 && header.data_offset <= static_cast<Index>(size),
                  "the data follows the header");
    fuzz::require(std::ranges::all_of(header.shape, [](Index length) { return length >= 0; }),
                  "no length is negative");
  } catch (const io::HeaderError&) {
    return 0;
  }
  return 0;
}
