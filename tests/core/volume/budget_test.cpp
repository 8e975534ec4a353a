#include "core/support/budget.hpp"

#include <gmock/gmock.h>

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "core/exec/block_pool.hpp"
#include "core/support/bytes.hpp"
#include "tests/main/dice.hpp"

namespace voxspan {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Budget, CountsBuffersUntilTheyAreFreed) {
  const Budget::Limit limit(Budget::host(), 1000, 2048);
  {
    const Counted<std::uint32_t> some(200);
    EXPECT_EQ(Budget::host().room(), 200U);
    EXPECT_THAT([] { return Bytes(1224); },
                ThrowsMessage<OverBudget>(HasSubstr("It needs at least 3 KiB")));
  }
  EXPECT_EQ(Budget::host().room(), 1000U);
}

Index resident_bytes() {
  Index all_pages = 0;
  Index resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

TEST(Budget, HoldsWhenALargeBlockFollowsManySmallOnes) {
  if (std::getenv("VOXSPAN_SANITIZED") != nullptr) GTEST_SKIP() << "a sanitizer keeps freed blocks";
  constexpr std::size_t budget = 32 << 20U;
  constexpr std::size_t small = 64 << 10U;
  const Index before = resident_bytes();
  const Budget::Limit limit(Budget::host(), budget, budget);
  std::vector<Bytes> blocks;
  while (blocks.size() < 400) blocks.emplace_back(small, std::byte{1});
  // The heap cannot shrink below the last.
  blocks.erase(blocks.begin(), blocks.end() - 1);
  const Bytes large(400 * small, std::byte{1});
  EXPECT_LT(resident_bytes() - before, Index{budget});
}

TEST(Budget, TakesFromACacheNoMoreThanItLacks) {
  const Budget::Limit limit(Budget::host(), 1000, 1000);
  std::vector<Bytes> kept;
  kept.reserve(4);
  while (kept.size() < 4) kept.emplace_back(200);
  const Budget::Cache cache(Budget::host(), [&] {
    if (kept.empty()) return false;
    kept.pop_back();
    return true;
  });
  const Bytes wanted(500);
  EXPECT_EQ(kept.size(), 2U);
  EXPECT_THROW(Bytes(501), OverBudget);
}

TEST(Budget, AGaugeLeavesOutWhatACacheHolds) {
  const Bytes earlier(50);
  const Budget::Gauge gauge(Budget::host());
  Bytes kept(300);
  const Budget::Cache cache(Budget::host(), [&] { return !std::exchange(kept, {}).empty(); });
  const Bytes first(200);
  const Bytes second(250);
  EXPECT_EQ(gauge.peak(), 450U);
}

TEST(Budget, BlocksMadeOfKeptPagesNeverOverlap) {
  const Budget::Limit limit(Budget::host(), 200 * huge_page, 200 * huge_page);
  Dice dice;
  std::vector<Bytes> blocks(4);
  for (int turn = 0; turn < 100; ++turn) {
    const std::size_t chosen = static_cast<std::size_t>(dice.below(4));
    blocks[chosen] = Bytes();
    blocks[chosen].resize(dice.below(turn % 10 == 0 ? 20 : 4) * huge_page + 1);
    for (std::size_t at = 0; at < blocks[chosen].size(); at += huge_page) {
      blocks[chosen][at] = static_cast<std::byte>(chosen + 1);
    }
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      for (std::size_t at = 0; at < blocks[i].size(); at += huge_page) {
        ASSERT_EQ(blocks[i][at], static_cast<std::byte>(i + 1));
      }
    }
  }
}

/// Fails beyond `capacity`, as a device does.
struct FakeMemory {
  std::size_t* held;
  std::size_t capacity;

  [[nodiscard]] void* allocate(std::size_t bytes) const {
    if (*held + bytes > capacity) throw std::runtime_error("full");
    *held += bytes;
    return ::operator new(bytes);
  }

  void deallocate(void* block, std::size_t bytes) const {
    *held -= bytes;
    ::operator delete(block);
  }
};

TEST(BlockPool, ReusesBlocksOfLikeSizeAndGivesThemUpWhenMemoryIsShort) {
  constexpr std::size_t page = 4096;
  std::size_t held = 0;
  Budget budget;
  BlockPool<FakeMemory> pool({&held, 4 * page}, budget);
  void* const first = pool.take(2 * page);
  pool.put(first, 2 * page);
  EXPECT_EQ(pool.take(2 * page - 100), first);
  pool.put(first, 2 * page - 100);

  void* const larger = pool.take(3 * page);
  EXPECT_EQ(held, 3 * page);
  EXPECT_THROW(pool.take(2 * page), std::runtime_error);
  EXPECT_EQ(budget.used(), 3 * page);
  pool.put(larger, 3 * page);
  pool.release_spare();
  EXPECT_EQ(held, 0U);
}

}  // namespace
}  // namespace voxspan
