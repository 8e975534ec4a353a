voxspan_library(voxspan_deflate
                SOURCES adler32.cpp chunk_frame.cpp huffman.cpp run_code.cpp run_encoder.cpp
                        zlib_frame.cpp
                PUBLIC voxspan_base)
