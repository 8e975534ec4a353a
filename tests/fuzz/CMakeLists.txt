# voxspan_fuzz(NAME LINK target...)
#
# NAME.cpp becomes a libFuzzer program in a Clang build with fuzzer-no-link among its sanitizers,
# which the script `run` makes. Other builds only compile it, so that it stays up to date.
add_custom_target(fuzzers)
function(voxspan_fuzz target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
  if(VOXSPAN_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(${target} ${target}.cpp)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzz")
  else()
    add_library(${target} OBJECT ${target}.cpp)
  endif()
  target_link_libraries(${target} PRIVATE ${arg_LINK})
  add_dependencies(fuzzers ${target})
endfunction()

voxspan_fuzz(axistags_fuzz LINK voxspan_input)
voxspan_fuzz(chunk_fuzz LINK voxspan_hdf5)
voxspan_fuzz(config_fuzz LINK voxspan_config)
voxspan_fuzz(npy_header_fuzz LINK voxspan_input)
voxspan_fuzz(size_fuzz LINK voxspan_config)
voxspan_fuzz(tiff_description_fuzz LINK voxspan_input)
