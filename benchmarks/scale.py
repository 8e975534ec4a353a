#!/usr/bin/env python3
"""Times voxspan on many ranks, and on a volume far beyond its memory. See docs/performance.md."""

import os
import shlex
import zlib
from functools import partial
from itertools import product
from pathlib import Path

import h5py
import numpy as np
from contestant import WholeJob
from harness import CORES, Bench, parser_for, processor, require, run_parts
from scipy import ndimage
from volumes import read, workloads

LAUNCHER = shlex.split(os.environ.get("VOXSPAN_MPIEXEC", "mpiexec -n"))
CHUNK = 64
COPIES = 4


def timings(job: WholeJob) -> dict[str, float]:
    with h5py.File(job.result) as file:
        return dict(file["timings"].attrs)


def ranks(bench: Bench) -> None:
    table = bench.table
    for rock in workloads(bench.options.large, ("rock",)).values():
        counts = [2**k for k in range(CORES.bit_length())]
        settings = {"output": {"layout": "per_rank"}, "resources": {"threads": 1}}
        jobs = [
            WholeJob(bench.options.build, rock, bench.scratch / f"{n}.h5", **settings)
            for n in counts
        ]
        timers = []
        for n, job in zip(counts, jobs, strict=True):
            timers += [
                partial(job.run, [*LAUNCHER, str(n)]),
                partial(lambda job: timings(job)["total"], job),
            ]
        times = bench.medians(*timers)
        for i, (n, job) in enumerate(zip(counts, jobs, strict=True)):
            with h5py.File(job.result) as many, h5py.File(jobs[0].result) as one:
                require(
                    np.array_equal(many["components/voxels"], one["components/voxels"]),
                    f"{n} ranks",
                )
            case, least, stated = f"{n} ranks", 11 if n == 16 else None, timings(job)
            table.speed_up("whole job: 1 rank", case, [times[2 * i + 1], times[1]], least)
            table.speed_up("with the launcher: 1 rank", case, [times[2 * i], times[0]], None)
            table.cost("merge: whole job", case, [stated["merge"], stated["total"]], None)
            share = rock.stat().st_size
            table.cost(
                "merge, most sent: input file",
                case,
                [float(stated["merge_bytes"]), share],
                None,
                "MiB",
            )


def write_copies(path: Path, tile: np.ndarray, copies: int) -> None:
    """`copies` of the tile along each axis. Each chunk is compressed once."""
    edge = len(tile)
    with h5py.File(path, "w") as file:
        shape = (edge * copies,) * 3
        volume = file.create_dataset("volume", shape, "u1", chunks=(CHUNK,) * 3, compression="gzip")
        for at in product(range(0, edge, CHUNK), repeat=3):
            chunk = zlib.compress(tile[tuple(slice(i, i + CHUNK) for i in at)].tobytes(), 4)
            for copy in product(range(copies), repeat=3):
                volume.id.write_direct_chunk(tuple(np.array(copy) * edge + at), chunk)


def check_copies(result: Path, tile: np.ndarray) -> None:
    """The table holds SciPy's objects once for each copy, and the last copy has its labels."""
    labels, _ = ndimage.label(tile)
    sizes = np.bincount(labels.ravel())[1:]
    with h5py.File(result) as file:
        found = file["components/voxels"][...]
        require(np.array_equal(np.sort(found), np.sort(sizes).repeat(COPIES**3)), "sizes of copies")
        last = file["labels"][-len(tile) :, -len(tile) :, -len(tile) :]
        require(np.array_equal(np.searchsorted(np.unique(last), last), labels), "labels of a copy")


def beyond_memory(bench: Bench) -> None:
    for rock in workloads(bench.options.workloads, ("rock",)).values():
        tile = read(rock)
        tile[-1] = tile[:, -1] = tile[:, :, -1] = 0  # So that no two copies touch.
        jobs = []
        for copies in (COPIES, 1):
            file = bench.scratch / f"copies{copies}.h5"
            write_copies(file, tile, copies)
            resources = {"threads": 2, "memory": "1 GiB"}
            jobs.append(
                WholeJob(
                    bench.options.build, file, file.with_stem(f"out{copies}"), resources=resources
                )
            )
        many, one = bench.medians(*(job.run for job in jobs))
        check_copies(jobs[0].result, tile)
        each = [many / (COPIES**3 * tile.size), one / tile.size]
        bench.table.cost("time per voxel, 2048³: 512³", "rock, 1 GiB", each, 1.3, "ps")
        peak = timings(jobs[0])["peak_memory_bytes"]
        bench.table.cost("peak memory: budget", "rock, 2048³", [float(peak), 2**30], 1, "MiB")


def main() -> None:
    parts = (ranks, beyond_memory)
    options = parser_for(__doc__, "build", parts).parse_args()
    run_parts(options, processor(), parts)


if __name__ == "__main__":
    main()
