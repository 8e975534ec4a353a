voxspan_executable(primitives_benchmark SOURCES primitives.cpp LINK voxspan_base Kokkos::kokkos)
