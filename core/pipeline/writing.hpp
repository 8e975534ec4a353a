#pragma once

#include "core/pipeline/selection.hpp"

namespace voxspan {

/// Collective. Pass 2: hands the table, and then each slab's labels and lists, to the sink.
void write_components(Context& context, const Stage& stage, Components& components,
                      const Selection& selection, ResultSink& sink);

}  // namespace voxspan
