#include "core/pipeline/read_ahead.hpp"

#include <chrono>

#include "core/pipeline/reading.hpp"
#include "core/pipeline/stage.hpp"

namespace voxspan {

ReadAhead read_ahead(Job job, Ranks& ranks, const std::function<bool()>& stop) {
  // Their bits take less than the room for one slab's spans, which a GPU's host leaves unused.
  constexpr std::size_t most_slabs = 8;
  const Analysis& analysis = job.analysis;
  if (analysis.labeling.by_value || analysis.foreground.otsu || job.volume->is_resident() ||
      field_of_input(job, job.fields)) {
    return {};
  }
  job.observer = {};
  // CUDA starts on a thread of its own, and a team would wait for the reader that it pushes aside.
  // That costs more than one reader gives, unless there are few.
  constexpr int many_threads = 8;
  if (job.resources.threads >= many_threads) --job.resources.threads;
  const Plan plan = plan_job(job, ranks);
  if (plan.resumed_slabs > 0) return {};

  const auto start = std::chrono::steady_clock::now();
  const Context context(job, plan, ranks);
  const VolumeInfo& info = job.volume->info();
  const ValueSet foreground = foreground_values(analysis.foreground, info.type, info.fill_value);
  ReadAhead ahead;
  for (const Range planes : context.slabs) {
    if (stop() || ahead.slabs.size() == most_slabs) break;
    ahead.slabs.push_back({planes, read_members_to_host(context, *job.volume, planes, foreground)});
    ranks.poll();
  }
  ahead.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return ahead;
}

}  // namespace voxspan
