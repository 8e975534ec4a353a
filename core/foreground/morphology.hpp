#pragma once

#include <memory>

#include "core/foreground/stored_bits.hpp"
#include "core/volume/context.hpp"

namespace voxspan {

enum class Morphology {
  dilate,
  /// Dilates the sample's background, so it takes nothing away at the border.
  erode,
  /// As if endless background lay beyond the border, so nothing grows towards that.
  close
};

/// Collective. The radius is in shortest voxel edges, and the result lies in the sample of
/// `volumes`. It uses up `bits`.
std::unique_ptr<StoredBits> changed_by_ball(RankContext& context, StoredBits& bits,
                                            const Volumes& volumes, Morphology operation,
                                            double radius);

/// The most memory that the morphology of these rules takes for slabs of `depth` planes.
std::size_t morphology_bytes(const Frame& frame, const Foreground& rules, Index depth);

/// A ball that would cost more loads for each word goes by distances (far_dilation.hpp), and not
/// by its rows (dilation.hpp). Tests lower it, to reach that form. Results never differ.
inline Index most_loads_for_a_ball = 1500;

}  // namespace voxspan
