#pragma once

// Parallel primitives on one-dimensional Kokkos views: see docs/primitives.md.
// Each takes the execution space and a label for profilers, and has finished when it returns.

#include "core/kernels/primitives/compact.hpp"
#include "core/kernels/primitives/gather.hpp"
#include "core/kernels/primitives/reduce.hpp"
#include "core/kernels/primitives/scan.hpp"
