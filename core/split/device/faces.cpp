#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/exec/primitives/compact.hpp"
#include "core/split/face_peaks.hpp"

namespace voxspan::split {

namespace {

/// Shortens the path for the others that meet it, but leaves the number at its end alone.
VOXSPAN_INLINE Id end_of_path(Id* paths, Id voxel) {
  Id entry = load_shared(paths + voxel);
  while (entry >= on_the_way) {
    const Id next = entry ^ on_the_way;
    entry = load_shared(paths + next);
    store_shared(paths + voxel, entry >= on_the_way ? entry : next | on_the_way);
    voxel = next;
  }
  return entry;
}

}  // namespace

DeviceArray<Key> list_face(const Relief& relief, const Basins& basins, Index first_voxel) {
  Id* const paths = basins.of_voxel.data();
  const Step* const steps = basins.steps.data() + first_voxel;
  const Id* const ends = basins.ends.data();
  const Range peaks = basins.peaks;
  const Key first_key = relief.first_key;
  const auto in_foreground = KOKKOS_LAMBDA(Index voxel) { return steps[voxel] != in_background; };
  DeviceArray<Key> face(compact_indices(kernel_space(), "voxspan::split::count_face",
                                        relief.plane_voxels(), in_foreground,
                                        KOKKOS_LAMBDA(Index /*voxel*/, Index /*place*/){}));
  Key* const keys = face.data();
  compact_indices(
      kernel_space(), "voxspan::split::list_face", relief.plane_voxels(), in_foreground,
      KOKKOS_LAMBDA(Index voxel, Index place) {
        const Index end = end_of_path(paths, static_cast<Id>(first_voxel + voxel));
        keys[place] = end < peaks.begin ? Faces::pointer(end - 1, false)
                      : end < peaks.end ? first_key + ends[end]
                                        : Faces::pointer(end - peaks.end, true);
      });
  return face;
}

bool follow_face(const Faces& faces, int face) {
  const auto found = DeviceArray<Id>::zeros(1);
  Id* const any_left = found.data();
  const Faces all = faces;
  for_each(
      "voxspan::split::follow_face", faces.sizes[face],
      KOKKOS_LAMBDA(Index i) {
        // The faces belong to three slabs: -1, 0, 0 and 1. Other threads change entries, but only
        // to others on the same path.
        const int own_slab = (face + 1) / 2 - 1;
        Key* const entry = all.keys[face] + i;
        Key key = load_shared(entry);
        for (int slab = own_slab; key < 0;) {
          const int next = 2 * slab + ((~key & 1) != 0 ? 3 : 0);
          if (next < 0 || next >= Faces::count) return store_shared(any_left, Id{1});
          key = load_shared(all.keys[next] + (~key >> 1));
          slab = (next + 1) / 2 - 1;
          if (key > 0 || slab == own_slab) store_shared(entry, key);
        }
      },
      fewest_items);
  return download(found)[0] != 0;
}

}  // namespace voxspan::split
