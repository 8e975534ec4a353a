#include "core/pipeline/context.hpp"

#include <algorithm>
#include <utility>

namespace voxspan {

StageClock::Stage StageClock::switch_to(Stage stage) {
  const auto now = std::chrono::steady_clock::now();
  times_.*running_ += std::chrono::duration<double>(now - std::exchange(since_, now)).count();
  return std::exchange(running_, stage);
}

StageTimes StageClock::slowest(Ranks& ranks) {
  switch_to(running_);
  StageTimes slowest;
  for (const StageTimes& times : gather_values(ranks, times_)) {
    for (const Stage stage : {&StageTimes::read, &StageTimes::label, &StageTimes::merge,
                              &StageTimes::measure, &StageTimes::write}) {
      slowest.*stage = std::max(slowest.*stage, times.*stage);
    }
  }
  return slowest;
}

Frame frame_of(const Job& job) {
  Frame frame;
  frame.shape = job.volume->info().shape;
  frame.connectivity = job.analysis.labeling.connectivity;
  frame.calibration = job.analysis.calibration;
  frame.masked = job.mask != nullptr;
  frame.sample_voxels = frame.shape.voxels();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Index length = frame.shape.lengths()[axis];
    frame.periodic[axis] = job.analysis.labeling.periodic[axis] && length > 1;
    frame.sample_box[axis] = {0, length};
  }
  return frame;
}

Context::Context(const Job& the_job, const Plan& the_plan, Ranks& the_ranks)
    : job(the_job), plan(the_plan), ranks(the_ranks), frame(frame_of(job)) {
  for (int rank = 0; const Range& own : plan.rank_slabs) {
    if (!own.empty()) members.push_back(rank);
    if (rank++ == ranks.rank())
      slabs = {plan.slabs.begin() + own.begin, plan.slabs.begin() + own.end};
  }
}

void Context::reached(std::string_view stage, Index z) const {
  ranks.poll();
  const Index plane = frame.shape.plane_voxels();
  const Index first = slabs.front().begin;
  job.observer.progress(stage, (z - first) * plane, (slabs.back().end - first) * plane);
}

std::vector<Range> rank_ranges(Ranks& ranks, Index mine) {
  std::vector<Range> ranges;
  Index begin = 0;
  for (const Index count : gather_values(ranks, mine)) {
    ranges.push_back({begin, begin + count});
    begin += count;
  }
  return ranges;
}

}  // namespace voxspan
