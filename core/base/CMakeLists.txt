voxspan_library(voxspan_base SOURCES bytes.cpp data_type.cpp instruction_set.cpp list_set_bits.cpp
                portable_math.cpp shape.cpp text.cpp value_set.cpp workers.cpp)

# Without OpenMP, run_tasks runs on the calling thread.
find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(voxspan_base PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(voxspan_base PRIVATE -Wno-unknown-pragmas)
endif()

configure_file("${PROJECT_SOURCE_DIR}/cmake/version.hpp.in"
               "${PROJECT_BINARY_DIR}/generated/core/base/version.hpp")
target_include_directories(voxspan_base PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>")
