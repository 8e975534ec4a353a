#pragma once

// Local thickness. Each voxel is the centre of an open ball as large as its distance, and is as
// thick as the largest ball that holds it. Painting every ball would take the cube of its radius.
// So the balls are filed in an octree that knows the largest under each node, and each small tile
// of voxels searches it, largest first, for those that both reach it and would raise it. A CPU
// files only the large ones, and first paints the others, as far as their neighbours leave anything
// (cpu/ball_box.hpp).

#include "core/squares/passes.hpp"

namespace voxspan {

/// Tells when a ball holds no voxel that the ball of one of its 26 neighbours lacks.
class Nesting {
 public:
  /// For each way to step (bit 0 along x, 1 along y, 2 along z), the least square at that
  /// neighbour.
  struct Row {
    Index least[8];
  };

  Nesting(const PerAxis<Axis>& axes, Index largest_square);

  /// Row i is for the squares whose bits above `shift` are i. Larger balls are all kept.
  DeviceArray<Row> rows;
  int shift = 0;
  /// A ball up to this size holds only its centre.
  Index trivial = 0;
};

/// Bounds the balls of a node: one at u from its first voxel has a square of at most
/// height + sum(slope u + weight u^2). Where they lean on one wall this is nearly exact, whereas
/// their box and their largest square would let them pass through it by the node's size.
struct Ceiling {
  Index height;
  Index slope[3];
};

/// The octree as kernels see it. Its leaves, on level 0, are bricks of 4 x 4 x 4 voxels.
struct BallTree {
  static constexpr int brick_shift = 2;
  static constexpr int brick = 1 << brick_shift;
  static constexpr int most_levels = 24;
  static constexpr int most_ceiling_levels = 3;

  /// The number of bricks along z, y and x.
  int bricks[3] = {};
  int top_level = 0;
  Index first_node[most_levels] = {};
  /// For each node, its largest square. 0 if it has no ball.
  Index* largest = nullptr;
  /// For a brick, its first ball. For another node, its children that have balls, from the largest
  /// down: four bits each, 8 + 4 z + 2 y + x.
  std::uint32_t* contents = nullptr;
  /// For each node with balls on the lowest levels.
  Ceiling* ceilings = nullptr;
  int ceiling_levels = 0;
  /// For each ball. A brick's descend.
  Index* squares = nullptr;
  /// 16 z + 4 y + x within its brick, and `last_of_brick`.
  std::uint8_t* places = nullptr;
  static constexpr unsigned last_of_brick = 128;

  [[nodiscard]] VOXSPAN_INLINE int nodes_along(int axis, int level) const {
    return ((bricks[axis] - 1) >> level) + 1;
  }

  [[nodiscard]] VOXSPAN_INLINE Index node(int level, int z, int y, int x) const {
    return first_node[level] + (Index{z} * nodes_along(1, level) + y) * nodes_along(2, level) + x;
  }
};

/// What a CPU paints at once. Wider vectors would mostly miss a small ball.
inline constexpr std::size_t painted_bytes = 32;

/// Those that a CPU paints, among the voxels of one word.
struct SmallBalls {
  Word bits;
  Index largest;
};

/// The balls round the voxels of some planes, but for most of those that add nothing.
class Balls {
 public:
  /// No square may be infinite. They must outlive it.
  Balls(const PerAxis<Axis>& axes, const Nesting& nesting, Range planes, Dense squares);

  /// The most memory that it takes.
  static Index bytes_for(const Shape& shape, Index planes);

  /// Raises each square of these planes, unless it is 0, to that of the largest ball that holds it.
  void raise(Range planes, Squares squares) const;

 private:
  /// Notes the balls up to `limit` in `small_`, and sets a bit of its brick for each larger one.
  void choose_in_blocks(const Grid& grid, Dense squares, Index limit, Word* bricks);

  /// Raises them by the balls in `small_`.
  void paint_small(Range planes, Squares squares) const;

  /// No sum that a search makes is larger.
  [[nodiscard]] double largest_sum() const;

  PerAxis<Axis> axes_;
  Range planes_;
  const void* centres_;
  /// The largest in the tree, and in `small_`.
  Index largest_square_ = 0;
  Index painted_ = 0;
  DeviceArray<SmallBalls> small_;
  BallTree tree_;
  DeviceArray<Index> largest_;
  DeviceArray<std::uint32_t> contents_;
  DeviceArray<Ceiling> ceilings_;
  DeviceArray<Index> squares_;
  DeviceArray<std::uint8_t> places_;
};

}  // namespace voxspan
