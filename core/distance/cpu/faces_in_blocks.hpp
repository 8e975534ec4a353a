#pragma once

// A CPU's forms of the steps on faces that take longest, for a band without values. Both take its
// whole tiles, and return their number.

#include "core/distance/face_squares.hpp"

namespace voxspan {

/// Sets each one's depth, and raises `highest` to the most that any square at the face becomes.
Index measure_face_in_blocks(const SquareBand& band, const Axis& axis, BandSide side, Index* depths,
                             std::uint64_t* highest);

/// The face must not be empty.
Index lower_to_face_in_blocks(const SquareBand& band, const Axis& axis, BandSide side, Index gap,
                              const FaceSquares& face);

}  // namespace voxspan
