# Configures only if the machine has what -DWANT names, so that the scripts know what to install:
# `libraries`, `GTest`, or a Kokkos back end such as OPENMP or CUDA.
cmake_minimum_required(VERSION 3.22)
project(voxspan_probe LANGUAGES C CXX)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/..")

if(WANT STREQUAL "libraries")
  include(Libraries)
elseif(WANT STREQUAL "GTest")
  find_package(GTest REQUIRED)
  get_target_property(gmock GTest::gmock TYPE)
else()
  find_package(Kokkos REQUIRED)
  if(NOT WANT IN_LIST Kokkos_DEVICES)
    message(FATAL_ERROR "This Kokkos has no ${WANT} back end")
  endif()
endif()
