#pragma once

#include "core/pipeline/context.hpp"

namespace voxspan {

/// Collective. Otsu's threshold over the sample. It takes one pass for integers of up to 16 bits,
/// and two for other types.
double otsu_threshold(Context& context);

}  // namespace voxspan
