#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "core/base/job.hpp"
#include "core/base/ranks.hpp"
#include "core/kernels/measure/measurement.hpp"
#include "core/pipeline/plan.hpp"
#include "core/pipeline/read_ahead.hpp"

namespace voxspan {

/// Shares a job's time out among its stages. The innermost `Timed` gets it.
class StageClock {
 public:
  using Stage = double StageTimes::*;

  /// Returns the stage that was running.
  Stage switch_to(Stage stage);

  /// For work that was done before the clock was made.
  void add(Stage stage, double seconds) { times_.*stage += seconds; }

  /// Collective.
  StageTimes slowest(Ranks& ranks);

 private:
  StageTimes times_;
  Stage running_ = &StageTimes::merge;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

class Timed {
 public:
  Timed(StageClock& clock, StageClock::Stage stage)
      : clock_(clock), outer_(clock.switch_to(stage)) {}
  ~Timed() { clock_.switch_to(outer_); }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;

 private:
  StageClock& clock_;
  StageClock::Stage outer_;
};

Frame frame_of(const Job& job);

/// What every pass of a job works with, on one rank.
struct Context {
  Context(const Job& the_job, const Plan& the_plan, Ranks& the_ranks);

  [[nodiscard]] Grid grid_of(Range planes) const { return {planes.size(), frame.shape}; }

  /// Reports that `stage` has reached plane `z`, and stops if another rank has failed.
  void reached(std::string_view stage, Index z) const;

  const Job& job;
  const Plan& plan;
  Ranks& ranks;
  Frame frame;
  /// This rank's.
  std::span<const Range> slabs;
  /// The ranks that have slabs.
  std::vector<int> members;
  /// Used up as pass 1 goes.
  ReadAhead ahead;
  StageClock clock;
  Index merge_bytes = 0;
};

/// Collective. Each rank's part of a list in which it has `mine` items.
std::vector<Range> rank_ranges(Ranks& ranks, Index mine);

}  // namespace voxspan
