voxspan_test(deflate_test SOURCES deflate_test.cpp LINK voxspan_deflate ZLIB::ZLIB)
