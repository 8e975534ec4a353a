#pragma once

#include <optional>

#include "core/split/frontier.hpp"
#include "core/split/spill.hpp"

namespace voxspan::split {

/// What a watershed runs on. See heights.hpp.
struct Landscape {
  std::shared_ptr<SlabSource> heights;
  /// Null unless labelling by value.
  std::shared_ptr<SlabSource> values;
  /// May be null.
  std::shared_ptr<SlabSource> seeds;
  NeckRule rule;
};

/// Cuts the foreground into regions at its saddles, as `labeling.split` asks.
///
///   each slab:    heights → steps → basins → saddles → regions, but for those at a seam
///   the seams:    first each voxel's peak (face_peaks.hpp), then the regions (frontier.hpp)
///   each slab:    regions → spans and pieces
class Watershed {
 public:
  /// Collective. The landscape is not needed afterwards.
  Watershed(RankContext& context, const Landscape& landscape);

  /// One of this rank's slabs, as if labelled by a value that each region alone has. Which value
  /// that is depends on the cuts between slabs.
  [[nodiscard]] Slab label(std::size_t slab) const;

  /// Both are collective. Saves the cuts in the job's checkpoint, if they took long enough, and
  /// loads them. That gives null unless all are there.
  void keep() const;
  static std::unique_ptr<Watershed> load(RankContext& context);

  /// For what is kept between its sweeps. The rest goes to scratch files.
  static std::size_t room_in(const Plan& plan) { return plan.spare_bytes / 2; }

 private:
  explicit Watershed(RankContext& context);

  /// From the top slab down, since each seam's names follow those of the seams above it.
  void rename_slabs(Names later, bool has_seeds);

  RankContext& context_;
  std::size_t room_;
  Spill spill_;
  /// A rank's only slab stays where the kernels run.
  std::optional<Slab> only_;
};

}  // namespace voxspan::split
