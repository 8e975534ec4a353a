#include "core/skeleton/anchors.hpp"

#include <algorithm>

#include "core/skeleton/lines.hpp"
#include "core/skeleton/post.hpp"

namespace voxspan::skeleton {
namespace {

/// Of those of one patch, the one nearest to their middle.
Index midmost_of(const Frame& frame, const Ruler& ruler, std::span<const Summit> summits) {
  const auto place_of = [&](const Summit& summit) {
    Voxel offset = offset_between(summits.front().at, summit.at);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto period = static_cast<int>(frame.shape.lengths()[axis]);
      if (frame.periodic[axis] && std::abs(offset[axis]) > period / 2)
        offset[axis] += offset[axis] < 0 ? period : -period;
    }
    return ruler.in_space(offset);
  };
  Vector centre{};
  for (const Summit& summit : summits) centre = centre + place_of(summit);
  centre = centre * (1 / static_cast<double>(summits.size()));
  const auto way = [&](const Summit& summit) { return norm(place_of(summit) - centre); };
  return raster_index(frame.shape, std::ranges::min_element(summits, {}, way)->at);
}

/// Collective. One object may have nearly all of the border, so its parts go to several ranks.
void gather_patches(Ranks& ranks, const Selection& kept, BorderPoints& border) {
  const Holders owners = Holders::of_objects(kept);
  for (int part = 0; part < border_parts; ++part) {
    Buffer<Point> points = download(std::exchange(border[part], {}));
    const Post post(ranks, points.size(),
                    [&](Id i) { return (owners(points[i].number) + part) % ranks.size(); });
    border[part] = DeviceArray<Point>::copy_of(post.send(std::move(points)));
  }
}

}  // namespace

Buffer<Index> find_anchors(RankContext& context, const Selection& kept, BorderPoints border) {
  const Frame& frame = context.frame;
  const Ruler ruler = Ruler::of(frame);
  if (context.ranks.size() > 1) gather_patches(context.ranks, kept, border);
  Buffer<Index> anchors;
  for (int part = 0; part < border_parts; ++part) {
    Buffer<Summit> summits = find_summits(frame.shape, std::exchange(border[part], {}), part);
    std::ranges::stable_sort(summits, {}, &Summit::patch);
    for (auto first = summits.begin(); first != summits.end();) {
      const auto end = std::find_if(first, summits.end(),
                                    [&](const Summit& next) { return next.patch != first->patch; });
      anchors.push_back(midmost_of(frame, ruler, {std::exchange(first, end), end}));
    }
  }
  return to_their_planes(context, std::move(anchors));
}

}  // namespace voxspan::skeleton
