"""Times a job of the Python package in a process of its own, so with any build, or on ranks."""

import importlib
import json
import os
import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import CORES, Bench, timed, timed_on_gpu


@dataclass
class InMemory:
    bench: Bench
    volume: np.ndarray
    sections: dict[str, Any]

    def __post_init__(self) -> None:
        self.file = self.bench.scratch / "in_memory.npy"
        np.save(self.file, self.volume)

    def seconds(self, build: Path, threads: int = CORES, ranks: int = 1) -> float:
        """The median of the repeats after a warm-up run. With no repeats, that run's time."""
        launcher = [*shlex.split(os.environ.get("VOXSPAN_MPIEXEC", "mpiexec -n")), str(ranks)]
        job = [str(self.file), self.bench.options.repeats, ranks, self.sections, threads]
        line = [*(launcher if ranks > 1 else []), sys.executable, __file__, json.dumps(job)]
        path = {"PYTHONPATH": str(build.resolve() / "python")}
        return float(subprocess.check_output(line, env=os.environ | path))


def beside_one_thread(bench: Bench, what: str, name: str, job: InMemory) -> None:
    """All cores as ranks, and the GPU if there is a --gpu-build."""
    options = bench.options
    alone = job.seconds(options.build, threads=1)
    times = [job.seconds(options.build, threads=1, ranks=CORES), alone]
    bench.table.speed_up(f"{what}, {CORES} ranks: 1 thread", name, times, 8 if CORES > 15 else None)
    if options.gpu_build:
        times = [job.seconds(options.gpu_build), alone]
        bench.table.speed_up(f"{what}, GPU: 1 thread", name, times, 50)


def run(file: str, repeats: int, ranks: int, sections: dict[str, Any], threads: int) -> None:
    comm = importlib.import_module("mpi4py.MPI").COMM_WORLD if ranks > 1 else None
    voxspan = importlib.import_module("voxspan")
    rank = comm.rank if comm else 0
    volume = np.array(np.array_split(np.load(file, mmap_mode="r"), ranks)[rank])
    on_gpu = voxspan.backend == "Cuda"
    if on_gpu:
        volume = importlib.import_module("cupy").asarray(volume)
    job = partial(voxspan.analyse, volume, threads=threads, comm=comm, **sections)

    def once() -> float:
        if comm:
            comm.barrier()
        seconds = (timed_on_gpu if on_gpu else timed)(job)
        return float(max(comm.allgather(seconds))) if comm else seconds

    times = [once() for _ in range(1 + repeats)]
    if rank == 0:
        print(statistics.median(times[1:] or times))


if __name__ == "__main__":
    run(*json.loads(sys.argv[1]))
