voxspan_test(distributed_test SOURCES mpi_ranks_test.cpp LINK voxspan_distributed RANKS 1 3)
