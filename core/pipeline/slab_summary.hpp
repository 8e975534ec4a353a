#pragma once

#include <optional>
#include <vector>

#include "core/base/contact.hpp"
#include "core/kernels/face.hpp"
#include "core/kernels/profile.hpp"
#include "core/pipeline/context.hpp"
#include "core/pipeline/stage.hpp"

namespace voxspan {

/// What stays in memory of each slab: it grows with the objects, not with the voxels.
struct SlabTable {
  Index spans = 0;
  Index pieces = 0;
  /// For each measurement, a record for each piece.
  std::vector<Bytes> records;
  /// If the stage counts them.
  Buffer<Id> spans_of_piece;

  [[nodiscard]] const Geometry* geometry() const {
    return reinterpret_cast<const Geometry*>(records[0].data());
  }
};

/// All that pass 1 learns from one slab alone. A checkpoint holds just this.
struct SlabSummary {
  SlabTable table;
  std::vector<Contact> wraps;
  /// Empty where the volume ends.
  Face lower;
  Face upper;
  /// Empty unless asked for, and unless there is a mask.
  Profile foreground;
  Profile sample;
  /// Over the sample.
  std::vector<double> field_sums;

  [[nodiscard]] Bytes to_bytes(const Stage& stage) const;

  /// Nothing if they were written for other measurements, or in a layout that is not known.
  static std::optional<SlabSummary> from_bytes(ByteSpan bytes, const Stage& stage);
};

/// The slab or seam that begins at plane `z`, with the job's wraps.
Scene scene_in(const Frame& frame, const Slab& slab, Index z);

SlabSummary summarise_slab(Context& context, const Stage& stage, Slab& slab, Range planes);

}  // namespace voxspan
