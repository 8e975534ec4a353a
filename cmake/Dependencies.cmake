# Finds the required packages. An optional one is found by the folder that uses it.

include(UseKokkos)
# With separable_compilation, Kokkos leaves it to us which targets go through nvcc.
voxspan_find_kokkos(REQUIRED OPTIONAL_COMPONENTS separable_compilation)
message(STATUS "Kokkos ${Kokkos_VERSION} with ${Kokkos_DEVICES}")
if(VOXSPAN_BACKEND AND NOT VOXSPAN_BACKEND IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no ${VOXSPAN_BACKEND} back end. "
                      "Delete ${PROJECT_BINARY_DIR}, and set Kokkos_ROOT to one that has.")
endif()
if("CUDA" IN_LIST Kokkos_DEVICES AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  set(VOXSPAN_NVCC ON)
endif()

include(Libraries)

# voxspan_optional(TARGET NAME HEADER file.h LIBRARY name...)
#
# If the header and the library are there, links TARGET to the library, defines VOXSPAN_HAVE_<NAME>
# for its sources, and sets the variable of that name. -DVOXSPAN_WITH_<NAME>=OFF leaves it out.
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
