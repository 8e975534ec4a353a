# Apart from the passes, which do not see Kokkos and so need not go through nvcc.
voxspan_library(voxspan_runtime SOURCES launcher.cpp machine.cpp runtime.cpp
                PUBLIC voxspan_base PRIVATE voxspan_distributed Kokkos::kokkos)

voxspan_library(
  voxspan_pipeline
  SOURCES check_job.cpp components.cpp context.cpp filter.cpp in_memory.cpp labeller.cpp memory.cpp
          otsu.cpp phases.cpp pipeline.cpp plan.cpp read_ahead.cpp reading.cpp selection.cpp
          slab_summary.cpp span_lists.cpp stage.cpp summary.cpp survey.cpp voxel_lists.cpp
          writing.cpp
  PUBLIC voxspan_base voxspan_runtime
  PRIVATE voxspan_distributed voxspan_kernels)

# What a simulation links: voxspan.hpp.
voxspan_library(voxspan_entry SOURCES voxspan.cpp
                PUBLIC voxspan_pipeline Kokkos::kokkos MPI::MPI_CXX PRIVATE voxspan_distributed)
