#include "core/pipeline/pipeline.hpp"

#include <algorithm>

#include "core/pipeline/labeller.hpp"
#include "core/pipeline/summary.hpp"
#include "core/pipeline/writing.hpp"

namespace voxspan {
namespace {

Stage main_stage(const Context& context, Labeller& labeller) {
  const Job& job = context.job;
  const Products& products = job.products;
  const bool compares_pieces =
      products.table || context.plan.slabs.size() > 1 || context.frame.periodic != PerAxis<bool>{};
  return {.name = "label",
          .connectivity = context.frame.connectivity,
          .measurements = measurements_of(job, context.frame),
          .label =
              [=, &labeller](std::size_t slab, bool with_input) {
                return labeller.label(slab, compares_pieces, with_input);
              },
          .fields = job.fields,
          .counts_profiles = asks_for(job, profiles_name),
          .counts_spans = products.spans,
          .keeps_slabs = products.volume || products.spans || products.voxel_lists};
}

}  // namespace

Outcome run_job(const Job& job, const Plan& plan, ResultSink& sink, Ranks& ranks, ReadAhead ahead) {
  Context context(job, plan, ranks);
  context.clock.add(&StageTimes::read, ahead.seconds);
  context.ahead = std::move(ahead);
  Labeller labeller(context);
  const Stage stage = main_stage(context, labeller);

  Survey survey = survey_slabs(context, stage);
  find_sample(context, survey);
  Components components(context, stage, std::move(survey));
  const Selection selection(context, components, filter_of(context, components));

  Outcome outcome;
  if (asks_for(job, phases_name)) summarise_phases(context, components, outcome.summary);
  write_components(context, stage, components, selection, sink);
  if (job.products.table) {  // While a GPU still paints.
    summarise_sample(context, stage, components, selection, labeller.threshold(), outcome.summary);
  }
  sink.write_summary(outcome.summary);
  wait_for_kernels();
  outcome.times = context.clock.slowest(ranks);
  outcome.merge_bytes = largest_over(ranks, context.merge_bytes);
  return outcome;
}

}  // namespace voxspan
