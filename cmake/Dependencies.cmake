# The required packages. They give the targets Kokkos::kokkos, MPI::MPI_CXX, HDF5::HDF5, ZLIB::ZLIB,
# yaml-cpp::yaml-cpp and Threads::Threads. Optional ones are found by the folder that uses them.

# With separable_compilation, Kokkos leaves it to us which targets go through nvcc.
find_package(Kokkos REQUIRED OPTIONAL_COMPONENTS separable_compilation)
message(STATUS "Kokkos ${Kokkos_VERSION} with ${Kokkos_DEVICES}")
if("CUDA" IN_LIST Kokkos_DEVICES AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  set(VOXSPAN_NVCC ON)
endif()

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's retired C++ bindings")
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

find_package(HDF5 1.10 REQUIRED COMPONENTS C)
if(HDF5_IS_PARALLEL)
  # Its headers include mpi.h, although voxspan never calls its MPI driver.
  target_link_libraries(HDF5::HDF5 INTERFACE MPI::MPI_CXX)
endif()

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# voxspan_optional(TARGET NAME HEADER file.h LIBRARY name...)
#
# If the header and the library are there, links TARGET to the library, defines VOXSPAN_HAVE_<NAME>
# for its sources, and sets the variable of that name. -DVOXSPAN_WITH_<NAME>=OFF leaves it out.
# The link is by path, so an installed target carries it along without a find_dependency().
function(voxspan_optional target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "HEADER" "LIBRARY;PATH_SUFFIXES")
  option(VOXSPAN_WITH_${name} "Use ${name} where it is installed" ${VOXSPAN_OPTIONAL_LIBRARIES})
  set(found OFF)
  if(VOXSPAN_WITH_${name})
    find_path(VOXSPAN_${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_PATH_SUFFIXES})
    find_library(VOXSPAN_${name}_LIBRARY NAMES ${arg_LIBRARY})
    if(VOXSPAN_${name}_INCLUDE_DIR AND VOXSPAN_${name}_LIBRARY)
      set(found ON)
      target_compile_definitions(${target} PRIVATE VOXSPAN_HAVE_${name})
      target_include_directories(${target} SYSTEM PRIVATE "${VOXSPAN_${name}_INCLUDE_DIR}")
      target_link_libraries(${target} PRIVATE "${VOXSPAN_${name}_LIBRARY}")
    endif()
  endif()
  message(STATUS "${name} in ${target}: ${found}")
  set(VOXSPAN_HAVE_${name} ${found} PARENT_SCOPE)
endfunction()
