#!/bin/bash
# voxspan on CPU nodes:   sbatch cpu.sbatch job.yaml [more options of voxspan run]
#
# If the time runs out, submit the same line again: the job goes on where it stopped.
# Options given to sbatch, such as --nodes=8, override those below.

#SBATCH --job-name=voxspan
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=01:00:00
#SBATCH --output=voxspan-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue

set -eu

# Load the modules that voxspan was built with here. VOXSPAN names the program if it is not in PATH.

# voxspan takes its threads and its memory budget from the allocation.
unset OMP_NUM_THREADS

# Add --mpi=pmix (Open MPI) or --mpi=pmi2 (MPICH) if that is not the site's default.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=1 \
  "${VOXSPAN:-voxspan}" run --resume "$@"
