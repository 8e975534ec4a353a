# Apart from the passes, which do not see Kokkos and so need not go through nvcc.
voxspan_library(voxspan_runtime SOURCES machine.cpp runtime.cpp
                PUBLIC voxspan_base PRIVATE voxspan_distributed Kokkos::kokkos)

voxspan_library(voxspan_pipeline PUBLIC voxspan_base voxspan_runtime)
