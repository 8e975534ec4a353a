#pragma once

// Dilation by a ball of any radius in the time of a distance transform, with memory for bits and
// a few planes. Each plane gets the squared distances to its own seeds. A voxel at the square D
// is within the ball of a seed, and so is its column for as many planes as fit into what is left
// of the ball's square. A sweep up and a sweep down carry that reach from plane to plane.

#include "core/squares/passes.hpp"

namespace voxspan {

struct FarBall {
  /// Of the planes that it works on. The length along z does not count.
  PerAxis<Axis> axes;
  Index square;
  /// The planes that it reaches from its centre.
  Index extent_z;

  /// The narrowest that holds the square.
  [[nodiscard]] DataType square_type() const;
  [[nodiscard]] Shape shape() const { return {axes[0].length, axes[1].length, axes[2].length}; }
};

/// The bits of `wanted` planes that are within the ball of a seed. The seeds are the clear bits of
/// `others`, which holds the planes `held`. Distances are measured in `batch` planes at a time.
BitArray near_seeds(const FarBall& ball, const BitArray& others, Range held, Range wanted,
                    Index batch);

/// The memory that this takes beside its bits, for each voxel of a batch and for each bit of a
/// plane.
std::size_t far_batch_bytes(const FarBall& ball);
inline constexpr std::size_t far_plane_bytes = sizeof(std::int32_t);

/// Moves bits by `y` and `x` into planes of another size, with zeros where nothing arrives. Then it
/// inverts them, if asked to.
BitArray moved_bits(const Grid& from, const Word* bits, const Grid& to, Index y, Index x,
                    bool inverts);

}  // namespace voxspan
