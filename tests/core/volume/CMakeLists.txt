voxspan_test(volume_test SOURCES budget_test.cpp halo_test.cpp histogram_test.cpp squeezed_file_test.cpp
              LINK voxspan_pipeline RANKS 1 4)
