cmake_minimum_required(VERSION 3.22)
project(in_situ CXX)

find_package(voxspan REQUIRED)

add_executable(in_situ in_situ.cpp)
target_link_libraries(in_situ PRIVATE voxspan::voxspan)
