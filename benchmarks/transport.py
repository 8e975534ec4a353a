#!/usr/bin/env python3
"""Times the tortuosity along z, set-up included, beside TauFactor on the same cores or GPU."""

import contextlib
import io
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from contestant import package_of
from harness import CORES, Bench, parser_for, processor, require, run_parts, timed
from in_memory import InMemory
from volumes import read, workloads

ALONG_Z = {"transport": {"axes": ["z"]}, "output": {"labels": False}}


def phases(bench: Bench) -> Iterator[tuple[str, Path, int]]:
    for phase in bench.options.phases:
        file, value = phase.split("=")
        yield f"{Path(file).stem} = {value}", Path(file), int(value)


def run_taufactor(pores: np.ndarray, device: str, patience: float) -> tuple[float, float | None]:
    """Its seconds, and its tortuosity if it has converged by then."""
    import taufactor

    start = time.perf_counter()
    solver = taufactor.Solver(pores, device=device)
    while not solver.converged and time.perf_counter() - start < patience:
        with contextlib.redirect_stdout(io.StringIO()):
            solver.solve(iter_limit=solver.iter + 100, verbose=False, conv_crit=1e-3)
    seconds = time.perf_counter() - start
    return seconds, float(np.ravel(solver.tau)[0]) if solver.converged else None


def beside_taufactor(bench: Bench) -> None:
    voxspan = package_of(bench)
    device = "cuda" if voxspan.backend == "Cuda" else "cpu"
    run_taufactor(np.ones((8, 8, 8), np.uint8), device, 10)  # Starts the device.
    for name, file, value in phases(bench):
        pores = (read(file) == value).view(np.uint8)
        job = partial(voxspan.analyse, pores, **ALONG_Z)
        tortuosity = job().summary["tortuosity_z"]
        ours = bench.medians(partial(timed, job))[0]
        theirs, wanted = run_taufactor(pores, device, bench.options.patience * ours)
        require(wanted is None or abs(tortuosity / wanted - 1) < 2e-3, f"{tortuosity}, {wanted}")
        case = f"{name}: {tortuosity:.4f}, " + (f"{wanted:.4f}" if wanted else "peer stopped")
        bench.table.speed_up(f"tortuosity: TauFactor on {device}", case, [ours, theirs], 20)


def ranks_against_one(bench: Bench, solver: dict[str, Any], least: float) -> None:
    for name, file, value in phases(bench):
        job = InMemory(bench, read(file) == value, solver)
        times = [job.seconds(bench.options.build, 1, count) for count in (CORES, 1)]
        bench.table.speed_up(f"{CORES} ranks: 1", name, times, least if CORES >= 16 else None)


def ranks(bench: Bench) -> None:
    ranks_against_one(bench, ALONG_Z, 8)


def iterations(bench: Bench) -> None:
    for file in workloads(bench.options.large, ("rock",)).values():
        rock = read(file)
        counts = [
            package_of(bench).analyse(part, **ALONG_Z).summary["transport_iterations_z"]
            for part in (rock, rock[:256, :256, :256])
        ]
        bench.table.cost("iterations, 1024³: 256³", "rock", counts, 2, "")


if __name__ == "__main__":
    parts = (beside_taufactor, ranks, iterations)
    parser = parser_for(__doc__, "build", parts)
    parser.add_argument("--phases", nargs="+", default=[], metavar="FILE=VALUE")
    parser.add_argument(
        "--patience", type=float, default=np.inf, help="stop TauFactor at so many times our time"
    )
    parser.set_defaults(repeats=3)
    run_parts(parser.parse_args(), processor(), parts)
