voxspan_test(kernels_test SOURCES blocks_test.cpp deflate_spans_test.cpp
             LINK voxspan_deflate voxspan_kernels ZLIB::ZLIB KOKKOS)

add_subdirectory(primitives)
add_subdirectory(simd)
