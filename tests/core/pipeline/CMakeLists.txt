voxspan_test(pipeline_test SOURCES machine_test.cpp LINK voxspan_pipeline RANKS 1 3)
