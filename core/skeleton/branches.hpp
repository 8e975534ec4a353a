#pragma once

#include "core/skeleton/chains.hpp"
#include "core/volume/slab_source.hpp"

namespace voxspan::skeleton {

/// What the graph makes of a chain.
struct Role {
  /// From its first and last points to where its line begins and ends.
  Vector shifts[2]{};
  /// Otherwise it lies within a node.
  bool is_branch = false;
  bool is_loop = false;
};

struct Branch {
  double length;
  double chord;
  double diameter_mean;
  double diameter_min;
  double diameter_max;
  /// The sum of length times direction times direction: zz, yy, xx, zy, zx, yx.
  double orientation[6];
  Id samples;
  /// A lone line that is no branch after all. Its first sample is its deepest point.
  bool is_blob;
  /// Whether its first and last samples lie at the object's tips.
  bool has_tip[2];
};

/// A place along a branch, from the first voxel's centre. They do not wrap.
struct Sample {
  Index number;
  Vector place;
  double diameter;
};

struct Branches {
  /// One for each chain. Those within a node have no samples.
  Buffer<Branch> branches;
  /// In the same order.
  Buffer<Sample> samples;
};

/// Collective. `numbers` has each voxel's Point::number. Blobs are shrunk to one point of the
/// cloud.
Branches measure_branches(const Cloud& cloud, const Chains& chains, const Buffer<Role>& roles,
                          SlabSource& numbers, double prune);

}  // namespace voxspan::skeleton
