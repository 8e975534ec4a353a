voxspan_test(
  voxspan_output_test
  SOURCES deflate_test.cpp large_arrays_test.cpp result_writer_test.cpp staging_test.cpp
  LINK voxspan_output voxspan_runtime ZLIB::ZLIB
  RANKS 1 3)
