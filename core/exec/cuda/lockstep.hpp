#pragma once

#include "core/exec/kokkos_compat.hpp"

namespace voxspan {

KOKKOS_FORCEINLINE_FUNCTION bool for_any_in_lockstep(bool holds) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, holds) != 0;
#else
  return holds;
#endif
}

}  // namespace voxspan
