#include "core/exec/lists.hpp"

#include "core/exec/launch.hpp"
#include "core/exec/primitives/scan.hpp"
#include "core/support/words.hpp"

namespace voxspan {
namespace marking {

/// A thread counts so many marks, and then lists them.
constexpr Index share = 32;
constexpr Index fewest_shares = 4096;

struct ListMarked {
  const std::uint8_t* marks;
  Index count;
  Index* counts;
  /// Null while counting. After that `counts` has the places.
  std::uint32_t* list;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const Index first = thread * share;
    const Index size = count - first < share ? count - first : share;
    std::uint32_t found = 0;
    for (int i = 0; i < size; ++i) found |= (marks[first + i] != 0 ? 1U : 0U) << i;
    if (list == nullptr) {
      counts[thread] = count_bits(found);
      return;
    }
    for (std::uint32_t* next = list + counts[thread]; found != 0;
         found = without_lowest_bit(found)) {
      *next++ = static_cast<std::uint32_t>(first + lowest_bit(found));
    }
  }
};

}  // namespace marking

Index place_in_order(const DeviceArray<Index>& counts) {
  const auto all = as_view(counts.data(), counts.size());
  return exclusive_scan(kernel_space(), "voxspan::place", all, all);
}

DeviceArray<std::uint32_t> list_marked(const std::uint8_t* marks, Index count) {
  constexpr auto label = "voxspan::list_marked";
  const DeviceArray<Index> counts(divide_up(count, marking::share));
  marking::ListMarked kernel{marks, count, counts.data(), nullptr};
  for_each(label, counts.size(), kernel, marking::fewest_shares);
  DeviceArray<std::uint32_t> list(place_in_order(counts));
  kernel.list = list.data();
  if (list.size() > 0) for_each(label, counts.size(), kernel, marking::fewest_shares);
  return list;
}

}  // namespace voxspan
