voxspan_library(voxspan_distributed SOURCES grouping.cpp merge_tree.cpp mpi_ranks.cpp outline.cpp
                PUBLIC voxspan_base MPI::MPI_CXX)
