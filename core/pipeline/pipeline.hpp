#pragma once

#include <string>
#include <vector>

#include "core/base/job.hpp"
#include "core/base/ranks.hpp"
#include "core/base/result_sink.hpp"
#include "core/base/summary.hpp"
#include "core/pipeline/plan.hpp"
#include "core/pipeline/read_ahead.hpp"

namespace voxspan {

struct Outcome {
  Summary summary;
  StageTimes times;
  /// The most bytes that any rank sent to merge components across ranks.
  Index merge_bytes = 0;
};

/// Collective; call it inside Ranks::together. Labels and measures the job's volume into `sink`.
Outcome run_job(const Job& job, const Plan& plan, ResultSink& sink, Ranks& ranks,
                ReadAhead ahead = {});

/// What Analysis::measure may hold.
std::vector<std::string> measurement_names();

}  // namespace voxspan
