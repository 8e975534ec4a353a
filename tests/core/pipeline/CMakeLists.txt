voxspan_test(
  pipeline_test
  SOURCES contacts_test.cpp flood_fill.cpp library_test.cpp machine_test.cpp
          property_test.cpp read_ahead_test.cpp values_test.cpp
  LINK voxspan_api
  RANKS 1 2 5)
