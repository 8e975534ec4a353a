#!/bin/bash
# voxspan on GPU nodes:   sbatch gpu.sbatch job.yaml [more options of voxspan run]
#
# If the time runs out, submit the same line again: the job goes on where it stopped.
# Ask for one rank for each GPU, and give it all of its share of the cores: they inflate the input
# and compress the labels.

#SBATCH --job-name=voxspan
#SBATCH --nodes=1
#SBATCH --gpus-per-node=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=00:30:00
#SBATCH --output=voxspan-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue

set -eu

# Load the modules that the CUDA build was made with here. VOXSPAN names it if it is not in PATH.

# voxspan takes its threads and its memory budget from the allocation.
unset OMP_NUM_THREADS

# Each rank picks a GPU by its place on the node. MPI need not be CUDA-aware.
# Add --mpi=pmix (Open MPI) or --mpi=pmi2 (MPICH) if that is not the site's default.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=1 \
  "${VOXSPAN:-voxspan}" run --resume "$@"
