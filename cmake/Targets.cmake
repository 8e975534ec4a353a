# How each folder declares its targets.

# voxspan_library(voxspan_NAME SOURCES file... [PUBLIC target...] [PRIVATE target...])
#
# A static library, or a header-only one without SOURCES. Includes start at the project's root.
# Whatever can see Kokkos' headers goes through nvcc in a CUDA build, so link Kokkos, and libraries
# that pass it on, as PRIVATE where the headers allow.
function(voxspan_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set_property(GLOBAL APPEND PROPERTY VOXSPAN_LIBRARIES ${target})
  if(arg_SOURCES)
    set(scope PUBLIC)
    add_library(${target} STATIC ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE ${arg_PRIVATE})
    voxspan_folder_of(${target} folder)
    add_custom_command(
      TARGET ${target} PRE_LINK VERBATIM
      COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFOLDER=${folder}"
              -P "${PROJECT_SOURCE_DIR}/cmake/Layers.cmake")
  else()
    set(scope INTERFACE)
    add_library(${target} INTERFACE)
  endif()
  target_link_libraries(${target} ${scope} ${arg_PUBLIC})
  target_compile_features(${target} ${scope} cxx_std_20)
  target_include_directories(
    ${target} ${scope} "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/voxspan>")
endfunction()

# voxspan_executable(NAME SOURCES file... LINK target...): a program in the build's bin folder.
function(voxspan_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LINK})
endfunction()

# Whether the sources of `target` see Kokkos' headers, through the links in `property`.
function(voxspan_sees_kokkos target property result)
  get_property(links TARGET ${target} PROPERTY ${property})
  set(sees OFF)
  foreach(link IN LISTS links)
    if(link MATCHES "^Kokkos::")
      set(sees ON)
    elseif(NOT sees AND link MATCHES "^voxspan" AND TARGET "${link}")
      voxspan_sees_kokkos(${link} INTERFACE_LINK_LIBRARIES sees)
    endif()
  endforeach()
  set(${result} ${sees} PARENT_SCOPE)
endfunction()

# Sends the compiles that need it through nvcc, and the links, which may carry nvcc's flags.
function(voxspan_route_through_nvcc target)
  kokkos_compilation(TARGET ${target})
  voxspan_sees_kokkos(${target} LINK_LIBRARIES sees_kokkos)
  if(sees_kokkos)
    # Kokkos' launcher redirects only commands that start with the compiler, so no ccache.
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
    target_compile_options(${target} PRIVATE --fmad=false --expt-relaxed-constexpr)
    # g++ takes the empty members of CUB's dispatchers for uninitialised.
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized)
  else()
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE)
  endif()
endfunction()

# What can be done only once all targets in and below `folder` know their links.
function(voxspan_finish_targets folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    voxspan_enforce_layer(${target})
    get_target_property(type ${target} TYPE)
    if(VOXSPAN_NVCC AND type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY|EXECUTABLE")
      voxspan_route_through_nvcc(${target})
    endif()
  endforeach()
  get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    voxspan_finish_targets("${subfolder}")
  endforeach()
endfunction()
