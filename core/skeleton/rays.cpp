#include "core/skeleton/rays.hpp"

#include <algorithm>

#include "core/skeleton/post.hpp"

namespace voxspan::skeleton {
namespace {

/// Advances each through the slab that it is in.
void advance_own(RankContext& context, SlabSource& numbers, Buffer<Ray>& rays) {
  std::vector<Buffer<std::size_t>> in_slab(context.slabs.size());
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const Index z = rays[i].coordinate(context.frame, 0);
    in_slab[std::ranges::upper_bound(context.slabs, z, {}, &Range::end) - context.slabs.begin()]
        .push_back(i);
  }
  for (std::size_t slab = 0; slab < in_slab.size(); ++slab) {
    if (in_slab[slab].empty()) continue;
    Buffer<Ray> some;
    some.reserve(in_slab[slab].size());
    for (const std::size_t i : in_slab[slab]) some.push_back(rays[i]);
    const auto on_device = DeviceArray<Ray>::copy_of(some);
    const Range planes = context.slabs[slab];
    advance_rays(context.frame, planes, numbers.values(planes).values, on_device);
    for (auto i = in_slab[slab].begin(); const Ray& ray : download(on_device)) rays[*i++] = ray;
  }
}

}  // namespace

void cast_rays(RankContext& context, SlabSource& numbers, const DeviceArray<Ray>& rays) {
  const Holders holders = Holders::of_planes(context);
  Buffer<Ray> all = download(rays);
  Buffer<Id> flying = in_given_order(all.size());
  while (largest_over(context.ranks, flying.size()) > 0) {
    Buffer<Ray> some;
    some.reserve(flying.size());
    for (const Id i : flying) some.push_back(all[i]);
    const Post post(context.ranks, some.size(),
                    [&](Id i) { return holders(some[i].coordinate(context.frame, 0)); });
    some = post.send(std::move(some));
    advance_own(context, numbers, some);
    for (auto i = flying.begin(); const Ray& moved : post.answer(std::move(some)))
      all[*i++] = moved;
    std::erase_if(flying, [&](Id i) { return all[i].has_ended; });
  }
  copy_to_device(rays.data(), all.data(), rays.bytes());
}

}  // namespace voxspan::skeleton
