voxspan_library(
  voxspan_synthetic
  SOURCES blobs.cpp generate.cpp plain.cpp spheres.cpp spiral.cpp
  PUBLIC voxspan_base
  PRIVATE voxspan_output)
