#include "core/skeleton/lists.hpp"

#include "core/exec/launch.hpp"
#include "core/exec/primitives/scan.hpp"

namespace voxspan::skeleton {
namespace marking {

/// A thread counts so many marks, and then lists them.
constexpr Index share = 32;

struct ListMarked {
  const std::uint8_t* marks;
  Index count;
  Index* counts;
  /// Null while counting. After that `counts` has the places.
  Id* list;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const Index first = thread * share;
    const Index size = count - first < share ? count - first : share;
    std::uint32_t found = 0;
    for (int i = 0; i < size; ++i) found |= (marks[first + i] != 0 ? 1U : 0U) << i;
    if (list == nullptr) {
      counts[thread] = count_bits(found);
      return;
    }
    for (Id* next = list + counts[thread]; found != 0; found = without_lowest_bit(found)) {
      *next++ = static_cast<Id>(first + lowest_bit(found));
    }
  }
};

}  // namespace marking

Index place_in_order(const DeviceArray<Index>& counts) {
  const auto all = as_view(counts.data(), counts.size());
  return exclusive_scan(kernel_space(), "voxspan::skeleton::place", all, all);
}

DeviceArray<Id> list_marked(const std::uint8_t* marks, Index count) {
  constexpr auto label = "voxspan::skeleton::list_marked";
  const DeviceArray<Index> counts(divide_up(count, marking::share));
  marking::ListMarked kernel{marks, count, counts.data(), nullptr};
  for_each(label, counts.size(), kernel, fewest_points);
  DeviceArray<Id> list(place_in_order(counts));
  kernel.list = list.data();
  if (list.size() > 0) for_each(label, counts.size(), kernel, fewest_points);
  return list;
}

}  // namespace voxspan::skeleton
