voxspan_test(voxspan_input_test SOURCES array_source_test.cpp hdf5_storage_test.cpp headers_test.cpp
             LINK voxspan_input voxspan_hdf5)
