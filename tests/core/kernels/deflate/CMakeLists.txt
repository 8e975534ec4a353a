voxspan_test(deflate_spans_test SOURCES deflate_spans_test.cpp
             LINK voxspan_deflate voxspan_kernels ZLIB::ZLIB KOKKOS)
