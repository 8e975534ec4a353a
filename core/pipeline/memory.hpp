#pragma once

// How a rank's budget is spent: on the program, on reading and writing, on one slab at its worst,
// and the rest on the table and on spans kept for pass 2.

#include <cstddef>

#include "core/pipeline/plan.hpp"

namespace voxspan {

class MemoryModel {
 public:
  /// The budgets are the smallest of any rank.
  MemoryModel(const Job& job, std::size_t budget, std::size_t device_budget);

  [[nodiscard]] std::size_t smallest_budget() const;

  /// The most planes that a slab can have, up to `limit`. Throws InputError if not even one fits.
  [[nodiscard]] Index deepest_slab(Index limit) const;

  /// Fills in the plan's sizes, for slabs of at most `depth` planes.
  void share_out(Index depth, Plan& plan) const;

 private:
  [[nodiscard]] std::size_t slab_bytes(Index depth) const;
  [[nodiscard]] std::size_t bytes_per_reader(Index depth) const;
  [[nodiscard]] std::size_t least_io_bytes(Index depth) const;
  [[nodiscard]] bool fits(Index depth) const;

  const Job& job_;
  std::size_t budget_;
  std::size_t device_budget_;
  std::size_t plane_bytes_ = 0;
  std::size_t seam_bytes_ = 0;
};

/// The records of `pieces` pieces, and what merging and numbering them takes.
std::size_t table_bytes(std::size_t piece_bytes, Index pieces, Index links);

/// Throws InputError, with a budget that would do, if a table has outgrown the plan after the share
/// `done` of this rank's planes.
void require_room_for_table(const Job& job, const Plan& plan, std::size_t bytes, double done);

}  // namespace voxspan
