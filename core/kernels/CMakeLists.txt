# What runs on the host alone. It does not see Kokkos, so it never goes through nvcc.
add_library(
  voxspan_host_kernels OBJECT
  face.cpp label/list_pairs.cpp label/number_in_blocks.cpp label/unite_in_blocks.cpp
  measure/crofton.cpp measure/fit_blocks.cpp measure/geometry_by_spans.cpp measure/octet_sums.cpp
  measure/octets.cpp measure/reduce_together.cpp measure/registry.cpp measure/value.cpp
  pack_in_blocks.cpp paint_rows.cpp simd/expand_spans.cpp simd/pack_rows.cpp simd/tally.cpp
  simd/tally_avx2.cpp)
target_link_libraries(voxspan_host_kernels PRIVATE voxspan_base)
# Each vector file has its own Portable, Avx2 and Avx512.
set_target_properties(voxspan_host_kernels PROPERTIES UNITY_BUILD OFF)
# g++ would gather a record's four sums into one vector, at more cost than it saves.
set_source_files_properties(measure/geometry_by_spans.cpp measure/octet_sums.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

voxspan_library(
  voxspan_kernels
  SOURCES crossings.cpp deflate/deflate_spans.cpp device.cpp grey.cpp label/label.cpp
          measure/field.cpp measure/geometry.cpp measure/shape.cpp measure/surface.cpp
          measure/topology.cpp pack.cpp pack_on_threads.cpp paint_on_threads.cpp profile.cpp
          $<TARGET_OBJECTS:voxspan_host_kernels>
  PUBLIC voxspan_base
  PRIVATE voxspan_deflate Kokkos::kokkos)
# Where g++ 12 inlines these copies, it warns of negative sizes that no caller has.
set_source_files_properties(device.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
