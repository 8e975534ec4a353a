#pragma once

// Follows paths across the seams, until each voxel beside one knows its peak.
//
// A face lists the foreground of a slab's outer plane in raster order, which is also how the next
// slab numbers the ends of paths in its halo. An entry is its peak's key if the path ends within
// the slab, and otherwise points into the face of the slab beyond. Sweeps up and down a rank's
// slabs follow these pointers, and between them neighbouring ranks swap a face. One sweep is enough
// unless a path crosses a whole slab, and only four faces are in memory at a time.

#include <map>

#include "core/split/basins.hpp"
#include "core/split/spill.hpp"

namespace voxspan::split {

/// The faces at a slab's two seams, from the bottom up: the outer two are its halo. They are empty
/// where the volume ends.
struct Faces {
  static constexpr int count = 4;

  Key* keys[count];
  Index sizes[count];

  /// An entry that points to entry `index` of the halo below or above its own slab.
  static VOXSPAN_INLINE Key pointer(Index index, bool above) {
    return ~(2 * index + (above ? 1 : 0));
  }
};

/// The face of the plane that begins at `first_voxel`, before the paths have been followed.
DeviceArray<Key> list_face(const Relief& relief, const Basins& basins, Index first_voxel);

/// Follows the pointers of one of the faces, as far as they stay among these. Returns whether any
/// is left.
bool follow_face(const Faces& faces, int face);

class FacePeaks {
 public:
  FacePeaks(RankContext& context, std::size_t& room);

  /// For each of this rank's slabs.
  void add(std::size_t slab, const Relief& relief, const Basins& basins);

  /// Collective.
  void resolve();

  /// Afterwards, for each slab in order. They last until the next call.
  Faces take(std::size_t slab);

 private:
  DeviceArray<Key>& face(std::size_t index);
  /// Spills all others.
  Faces load(std::size_t slab);
  void swap_outer_faces();
  void sweep(bool upwards);

  RankContext& context_;
  /// For each face, bottom up, from the halo below this rank to that above it.
  std::vector<char> has_pointers_;
  std::array<Index, 2> halo_sizes_{};
  std::map<std::size_t, DeviceArray<Key>> loaded_;
  Spill spill_;
};

}  // namespace voxspan::split
