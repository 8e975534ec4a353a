#include "core/relate/scenes.hpp"

#include <algorithm>

#include "core/support/sort_distinct.hpp"

namespace voxspan::relate {

Numbering::Numbering(const Scene& scene, std::span<const Index> keys, std::optional<Index> left_out)
    : scene_(scene), keys_(keys.begin(), keys.end()) {
  if (left_out) std::erase(keys_, *left_out);
  sort_distinct(keys_);
  Buffer<Id> numbers(keys.size());
  // Most pieces are the first of their object, and so have the next key.
  Id seen = 0;
  std::ranges::transform(keys, numbers.begin(), [&](Index key) -> Id {
    if (key == left_out) return 0;
    if (seen < keys_.size() && keys_[seen] == key) return ++seen;
    const auto number = static_cast<Id>(std::ranges::upper_bound(keys_, key) - keys_.begin());
    seen = std::max(seen, number);
    return number;
  });
  numbers_ = DeviceArray<Id>::copy_of(numbers);
}

void for_each_scene(RankContext& context, Components& components, std::string_view step,
                    const KeysOf& keys_of, std::optional<Index> left_out,
                    const std::function<void(const Numbering&, Range)>& visit) {
  const auto visit_seam = [&](const Face& lower, const Face& upper, Index z) {
    const Slab seam = seam_between(lower, upper, context.frame.shape);
    Scene scene = scene_in(context.frame, seam, 0);
    scene.is_seam = true;
    Counted<Index> keys(lower.values.begin(), lower.values.end());
    keys.insert(keys.end(), upper.values.begin(), upper.values.end());
    visit({scene, keys, left_out}, {z - 1, z + 1});
  };

  Face bottom;
  Face top;
  components.revisit_slabs(step, [&](std::size_t index, const Slab& slab) {
    const Range planes = context.slabs[index];
    const Scene scene = scene_in(context.frame, slab, planes.begin);
    const Buffer<Index> keys = keys_of(index);
    visit({scene, keys, left_out}, planes);
    const auto face = [&](int plane) {
      Face found = face_of(slab, plane, reinterpret_cast<const std::uint64_t*>(keys.data()));
      found.sample = {};  // A slab that was kept has lost it, so only some faces would have one.
      return found;
    };
    if (index > 0) visit_seam(top, face(0), planes.begin);
    if (index == 0 && scene.seam_below) bottom = face(0);
    if (scene.seam_above) top = face(slab.grid.planes - 1);
  });

  std::optional<Face> below;
  if (context.members.size() > 1) {
    below = pass_face(context, top, 1);
  } else if (context.frame.periodic[0] && !context.slabs.empty()) {
    below = std::move(top);
  }
  if (below) visit_seam(*below, bottom, context.slabs.front().begin);
}

std::vector<ColumnInfo> area_columns(const Frame& frame) {
  const std::string unit = frame.calibration.unit + "^2";
  return {{"face_area", DataType::float64, unit, "Area of the voxel faces that they share"},
          {"area", DataType::float64, unit, "Crofton estimate of the area between them"}};
}

}  // namespace voxspan::relate
