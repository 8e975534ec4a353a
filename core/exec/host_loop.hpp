#pragma once

#include "core/exec/blocks.hpp"

namespace voxspan {

/// Calls work(i) for each i below `count`, on the host's threads. Fewer than `fewest_items` are not
/// worth a thread.
template <class Work>
void for_each_on_host(const char* label, Index count, Index fewest_items, const Work& work) {
  const Index blocks = block_count(count, fewest_items);
  for_each_block(label, blocks, [&](Index block) {
    const Range own = even_share(count, blocks, block);
    for (Index i = own.begin; i < own.end; ++i) work(i);
  });
}

}  // namespace voxspan
