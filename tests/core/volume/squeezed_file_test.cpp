#include "core/volume/squeezed_file.hpp"

#include <gtest/gtest.h>

#include "tests/main/dice.hpp"

namespace voxspan {
namespace {

class SqueezedFiles : public testing::Test, protected Dice {
 protected:
  /// Runs of zeros, of small 16-bit numbers, and of noise.
  void fill(std::span<std::byte> bytes) {
    for (std::size_t at = 0; at < bytes.size();) {
      const Index kind = below(3);
      for (Index left = 1 + below(200); left > 0 && at < bytes.size(); --left, ++at) {
        const bool is_zero = kind == 0 || (kind == 1 && at % 2 == 1);
        bytes[at] = static_cast<std::byte>(is_zero ? 0 : below(256));
      }
    }
  }
};

TEST_F(SqueezedFiles, GiveBackWhatWasLastWrittenInAnyParts) {
  for (int round = 0; round < 40; ++round) {
    const Index line = pick({6, 128, 1000, 1024, 70'000});
    const Index size = line * (1 + below(3));
    SqueezedFile file("", line, pick<Index>({64, 512, SqueezedFile::largest_block}));
    file.grow_to(size);
    std::vector<std::byte> wanted(static_cast<std::size_t>(size));
    const auto some_part = [&] {
      const Index first = below(size);
      return Range{first, first + 1 + below(std::min<Index>(size - first, 3000))};
    };
    for (int step = 0; step < 6; ++step) {
      const Range written = step == 0 || one_in(5) ? Range{0, size} : some_part();
      fill(std::span(wanted).subspan(written.begin, written.size()));
      file.write(written.begin, wanted.data() + written.begin, written.size());
      for (const Range part : {some_part(), Range{0, size}}) {
        std::vector<std::byte> found(static_cast<std::size_t>(part.size()), std::byte{7});
        file.read(part.begin, found.data(), part.size());
        ASSERT_TRUE(std::equal(found.begin(), found.end(), wanted.begin() + part.begin));
      }
    }
  }
}

}  // namespace
}  // namespace voxspan
