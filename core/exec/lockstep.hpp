#pragma once

#include "core/exec/kokkos_compat.hpp"

#ifdef VOXSPAN_CUDA_TUNING
#include "core/exec/cuda/lockstep.hpp"
#else
namespace voxspan {

/// Whether it holds for this thread, or for any that a device runs in lockstep with it. Threads
/// that branch only on this stay together. All of each 64 consecutive items of a launch must call
/// it.
KOKKOS_FORCEINLINE_FUNCTION bool for_any_in_lockstep(bool holds) { return holds; }

}  // namespace voxspan
#endif
