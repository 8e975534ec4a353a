voxspan_library(voxspan_distributed SOURCES mpi_ranks.cpp PUBLIC voxspan_base MPI::MPI_CXX)
