voxspan_test(config_test SOURCES batch_test.cpp load_test.cpp numbers_test.cpp refusals_test.cpp
             LINK voxspan_config)
