add_subdirectory(base)
add_subdirectory(kernels)
add_subdirectory(distributed)
add_subdirectory(pipeline)
