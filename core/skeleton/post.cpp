#include "core/skeleton/post.hpp"

#include <algorithm>

#include "core/support/sort_distinct.hpp"

namespace voxspan::skeleton {

void require_ids_for(std::size_t count) {
  if (count <= UINT32_MAX) return;
  throw InputError(
      "skeleton: one rank has more than 2^32 rows of centre lines. Smooth the volume, or crop it "
      "with input.region");
}

Buffer<Id> in_given_order(std::size_t count) {
  require_ids_for(count);
  Buffer<Id> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Holders Holders::of_planes(const RankContext& context) {
  std::vector<Index> firsts(static_cast<std::size_t>(context.ranks.size()));
  Index next = context.frame.shape.z;
  for (int rank = context.ranks.size() - 1; rank >= 0; --rank) {
    if (const Range own = context.planes_of_rank(rank); !own.empty()) next = own.begin;
    firsts[static_cast<std::size_t>(rank)] = next;
  }
  return {std::move(firsts)};
}

Buffer<Index> to_their_planes(RankContext& context, Buffer<Index> voxels) {
  const Holders holders = Holders::of_planes(context);
  const Index plane = context.frame.shape.plane_voxels();
  const Post post(context.ranks, voxels.size(), [&](Id i) { return holders(voxels[i] / plane); });
  voxels = post.send(std::move(voxels));
  sort_distinct(voxels);
  return voxels;
}

DeviceArray<Index> voxels_within(const Buffer<Index>& voxels, const Shape& shape, Range planes) {
  const Index first = planes.begin * shape.plane_voxels();
  Buffer<Index> within(std::ranges::lower_bound(voxels, first),
                       std::ranges::lower_bound(voxels, planes.end * shape.plane_voxels()));
  for (Index& voxel : within) voxel -= first;
  return DeviceArray<Index>::copy_of(within);
}

}  // namespace voxspan::skeleton
