#pragma once

#include "core/pipeline/runtime.hpp"

namespace voxspan {

/// The MPI and Kokkos of a test program declared with RANKS. Every rank runs every test.
Runtime& test_runtime();

inline Ranks& test_ranks() { return test_runtime().ranks(); }

}  // namespace voxspan
