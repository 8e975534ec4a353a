# Kokkos 3.4 predates C++20 in nvcc, GPUs after Ampere, and CUDA 13. These edits catch it up.
# shellcheck shell=bash

# Applies a sed script to a file, and fails if that changes nothing.
edit() {
  sed -i.before "$2" "$1"
  if cmp -s "$1" "$1.before"; then die "the edit '$2' does not apply to $1"; fi
  rm "$1.before"
}

# Afterwards the tree in $1 has the option Kokkos_ARCH_CHOSEN, for compute capability $2.
edit_kokkos_for_cuda() {
  local tree=$1 arch=$2 cuda=$1/core/src/Cuda
  edit "$tree/bin/nvcc_wrapper" "s/^default_arch=.*/default_arch=sm_$arch/"
  edit "$tree/bin/nvcc_wrapper" 's/^  --std=c++17|-std=c++17)/  --std=c++20|-std=c++20|&/; s/|  --/|--/'
  edit "$tree/cmake/kokkos_test_cxx_std.cmake" 's/;-std=c++17"/;-std=c++17;-std=c++20"/'
  edit "$tree/cmake/kokkos_arch.cmake" \
    "/^KOKKOS_ARCH_OPTION(AMPERE86/a KOKKOS_ARCH_OPTION(CHOSEN GPU \"NVIDIA sm_$arch\")"
  edit "$tree/cmake/kokkos_arch.cmake" "/^CHECK_CUDA_ARCH(AMPERE86/a CHECK_CUDA_ARCH(CHOSEN sm_$arch)"
  # Its own copies of CMake's CUDA targets are incomplete with a recent CMake.
  edit "$tree/cmake/Modules/FindTPLCUDA.cmake" \
    's/_IMPORTED_TPL(CUDA::cudart)/_CMAKE_TPL(CUDAToolkit)/; /_IMPORTED_TPL(CUDA::cuda_driver)/d'
  # Every later GPU can carve out shared memory as finely as Ampere.
  edit "$cuda/Kokkos_Cuda_BlockSize_Deduction.hpp" \
    's/^    switch (compute_capability) {/    if (compute_capability > 86) return 8;\n&/'
  edit "$cuda/Kokkos_Cuda_Half.hpp" 's/^#ifdef KOKKOS_ENABLE_CUDA$/#if 0/'
  if (($(nvcc --version | sed -n 's/.*release \([0-9]*\).*/\1/p') >= 13)); then
    edit "$cuda/Kokkos_CudaSpace.cpp" \
      's/bytes, space.cuda_device(),/bytes, (cudaMemLocation{cudaMemLocationTypeDevice, space.cuda_device()}), 0,/'
  fi
}
