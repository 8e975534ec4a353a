#pragma once

#include <vector>

#include "core/base/analysis.hpp"
#include "core/base/contact.hpp"
#include "core/kernels/scene.hpp"

namespace voxspan {

/// The contacts that labelling leaves out, sorted and each once. In a slab: those round the
/// periodic y and x axes. In a seam: all from the upper plane to the lower.
std::vector<Contact> find_crossings(const Scene& scene, Connectivity connectivity);

}  // namespace voxspan
