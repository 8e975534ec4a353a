voxspan_library(voxspan_checkpoint SOURCES checkpoint.cpp identity.cpp sealed_file.cpp
                PUBLIC voxspan_base PRIVATE voxspan_config voxspan_hdf5 ZLIB::ZLIB)
