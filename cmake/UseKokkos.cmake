# Finds Kokkos and gives the target Kokkos::kokkos. The installed package runs this too.

macro(voxspan_find_kokkos)
  find_package(Kokkos ${ARGN})
  # Debian's Kokkos, a part of Trilinos, leaves its header folder out of the target.
  if(Kokkos_FOUND AND Kokkos_INCLUDE_DIRS MATCHES "trilinos$")
    set_property(TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${Kokkos_INCLUDE_DIRS})
  endif()
endmacro()
