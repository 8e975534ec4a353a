#!/usr/bin/env python3
"""Times distance, splitting, thickness and transport in memory on several ranks.

See docs/performance.md. All parts need --large. `one_gpu` needs a --build for the GPU, and the
others one for the CPU.
"""

from collections.abc import Callable, Iterator

import numpy as np
from distance import Mapper
from harness import CORES, Bench, parser_for, processor, run_parts
from in_memory import InMemory
from splitting import Splitter
from transport import ALONG_Z
from volumes import REAL, read, workloads

Job = Callable[[int, int], float]
JOBS = ("distance", "split", "thickness", "transport")


def volumes(bench: Bench) -> Iterator[tuple[str, np.ndarray]]:
    files = workloads(bench.options.large, tuple(bench.options.volumes))
    return ((name, read(file)) for name, file in files.items())


def jobs_on(bench: Bench, volume: np.ndarray, names: tuple[str, ...]) -> Iterator[tuple[str, Job]]:
    """Each takes the threads and the ranks, and returns seconds."""
    build, runs = bench.options.build, 1 + bench.options.repeats
    mapper, splitter = Mapper(bench, volume), Splitter(bench, volume)
    jobs: dict[str, Job] = {
        "distance": lambda t, r: mapper.seconds("distance", runs=runs, threads=t, ranks=r),
        "split": lambda t, r: splitter.seconds(threads=t, ranks=r, runs=runs),
        "thickness": lambda t, r: mapper.seconds("thickness", threads=t, ranks=r),
        "transport": lambda t, r: InMemory(bench, volume, ALONG_Z).seconds(build, t, r),
    }
    return ((name, jobs[name]) for name in names if name in bench.options.jobs)


def one_gpu(bench: Bench) -> None:
    for name, volume in volumes(bench):
        for what, job in jobs_on(bench, volume, ("distance", "split", "transport")):
            times = [job(CORES // 2, 2), job(CORES, 1)]
            most = 2.5 if what == "transport" else 2
            bench.table.cost(f"{what}, 2 ranks on one GPU: 1 rank", name, times, most)


def threads(bench: Bench) -> None:
    for name, volume in volumes(bench):
        for what, job in jobs_on(bench, volume, JOBS):
            times = [job(1, CORES), job(CORES, 1)]
            bench.table.cost(f"{what}, {CORES} ranks: {CORES} threads", name, times, 1.15)


def weak(bench: Bench) -> None:
    """Each rank has one thread and 64 planes."""
    for file in workloads(bench.options.large, ("rock",)).values():
        rock = read(file)
        alone: dict[str, float] = {}
        for ranks in (2**k for k in range(min(CORES, 16).bit_length())):
            for what, job in jobs_on(bench, rock[: 64 * ranks], ("distance", "split")):
                seconds = job(1, ranks)
                times = [seconds, alone.setdefault(what, seconds)]
                bench.table.cost(f"{what}, 64 planes a rank: 1 rank", f"{ranks} ranks", times, None)


if __name__ == "__main__":
    parts = (one_gpu, threads, weak)
    parser = parser_for(__doc__, "build", parts)
    parser.add_argument("--volumes", nargs="+", choices=REAL, default=REAL)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.set_defaults(only=["threads", "weak"], repeats=3)
    run_parts(parser.parse_args(), processor(), parts)
