#pragma once

#include "app/commands.hpp"
#include "core/base/job.hpp"
#include "core/base/ranks.hpp"
#include "io/config/config.hpp"

namespace voxspan::app {

/// What all the inputs of one `voxspan run` share.
struct RunContext {
  const RunCommand& command;
  Ranks& ranks;
  Console& console;
  Resources resources;
};

/// Collective. Takes one input to its published result, or only to its plan in a dry run, and
/// prints the summary. If it throws, it throws the same on all ranks.
void run_single_job(const io::Config& config, bool overwrite, const RunContext& context);

}  // namespace voxspan::app
