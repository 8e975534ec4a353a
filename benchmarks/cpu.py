#!/usr/bin/env python3
"""Times voxspan on the CPU beside cc3d, SciPy and scikit-image. See docs/performance.md."""

import math
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import cc3d
import h5py
import numpy as np
from contestant import Labeller, WholeJob, same_objects
from harness import (
    CONNECTIVITIES,
    CORES,
    Bench,
    Timer,
    parser_for,
    processor,
    require,
    run_parts,
    timed,
)
from volumes import REAL, cliffs, read, workloads


def try_cc3d(
    ours: Labeller, volume: np.ndarray, connectivity: int, mode: str = "labels"
) -> dict[float, Timer]:
    """Checks that cc3d agrees. Returns a timer for each of its modes, by the seconds of one run."""
    label = partial(cc3d.connected_components, volume, connectivity=connectivity)
    ours.run(connectivity, mode)
    tried: dict[float, Timer] = {}
    for binary in (False,) if mode == "by_value" else (True, False):
        start = time.perf_counter()
        theirs = label(binary_image=binary)
        tried[time.perf_counter() - start] = partial(timed, partial(label, binary_image=binary))
        if not binary:
            require(same_objects(ours.labels(), theirs), f"cc3d at connectivity {connectivity}")
        del theirs
    return tried


def fastest_cc3d(
    ours: Labeller, volume: np.ndarray, connectivity: int, mode: str = "labels"
) -> Timer:
    tried = try_cc3d(ours, volume, connectivity, mode)
    return tried[min(tried)]


def at_once(labellers: Sequence[Labeller], connectivity: int) -> float:
    """The seconds for each volume when separate programs share the machine."""
    with ThreadPoolExecutor(len(labellers)) as pool:
        return max(pool.map(lambda each: each.run(connectivity), labellers)) / len(labellers)


def labelling(bench: Bench) -> None:
    table, start = bench.table, partial(Labeller, bench.options.build, scratch=bench.scratch)
    with start(1) as one, start(1) as other, start(2) as two:
        for name, file in workloads(bench.options.workloads).items():
            volume, real = read(file), name in REAL
            for labeller in (one, other, two):
                labeller.load(volume)
            for c in CONNECTIVITIES:
                peer = fastest_cc3d(one, volume, c)
                against_peer = bench.medians(partial(one.run, c), peer)
                # Rounds of their own: a virtual machine gives back the pages that stay free while
                # the peer runs, and only some of these would then pay for getting them again.
                alone, apart, paired, with_table = bench.medians(
                    partial(one.run, c),
                    partial(at_once, (one, other), c),
                    partial(two.run, c),
                    partial(one.run, c, "table"),
                    factor=3,
                )
                require(np.array_equal(one.labels(), two.labels()), "1 and 2 threads")
                case = f"{name} {c}"
                table.speed_up("labelling, 1 thread: cc3d", case, against_peer, 5 if real else 3)
                table.speed_up("labelling, 2 threads: 1 thread", case, [paired, alone], 1.8)
                table.speed_up("2 programs at once: 1 program", case, [apart, alone], None)
                table.cost(
                    "with the table: without", case, [with_table, alone], 1.3 if real else None
                )


def large(bench: Bench) -> None:
    build, table = bench.options.build, bench.table
    with Labeller(build, CORES, bench.scratch) as ours:
        for name, file in workloads(bench.options.large).items():
            volume = read(file)
            ours.load(volume)
            for c in CONNECTIVITIES:
                theirs = min(try_cc3d(ours, volume, c))  # No more runs: each takes up to 20 s.
                times = [*bench.medians(partial(ours.run, c)), theirs]
                least = None if CORES < 16 else 40 if name in REAL else 15
                table.speed_up(
                    f"labelling 1024³, {CORES} threads: cc3d", f"{name} {c}", times, least
                )


def growth(bench: Bench) -> None:
    build, smaller = bench.options.build, workloads(bench.options.workloads)
    with Labeller(build, 1, bench.scratch) as big, Labeller(build, 1, bench.scratch) as small:
        for name, file in workloads(bench.options.large if smaller else None).items():
            big.load(read(file))
            small.load(read(smaller[name]))
            for c in CONNECTIVITIES:
                times = bench.medians(partial(big.run, c), partial(small.run, c))
                each = [times[0] / math.prod(big.shape), times[1] / math.prod(small.shape)]
                bench.table.cost("time per voxel, 1024³: 512³", f"{name} {c}", each, 1.2, "ps")


def no_cliffs(bench: Bench) -> None:
    build = bench.options.build
    with Labeller(build, 1, bench.scratch) as ours:
        for rock in workloads(bench.options.workloads, ("rock",)).values():
            for name, volume in cliffs(build, rock, bench.scratch):
                ours.load(volume)
                for c in CONNECTIVITIES:
                    times = bench.medians(partial(ours.run, c), fastest_cc3d(ours, volume, c))
                    bench.table.speed_up("no cliff, 1 thread: cc3d", f"{name} {c}", times, 1)


def by_value(bench: Bench) -> None:
    if not bench.options.segmentation:
        return
    volume = read(bench.options.segmentation)
    with Labeller(bench.options.build, 1, bench.scratch) as ours:
        ours.load(volume)
        for c in CONNECTIVITIES:
            peer = fastest_cc3d(ours, volume, c, "by_value")
            times = bench.medians(partial(ours.run, c, "by_value"), peer)
            bench.table.speed_up("by value, 1 thread: cc3d", f"segmentation {c}", times, 2)


def run_peer(kind: str, volume: Path, connectivity: int, ours: WholeJob) -> tuple[float, float]:
    """The seconds of the whole process, and of its measurements. Checks it against our result."""
    output = ours.result.with_name("peer.h5")
    script = Path(__file__).with_name("peers.py")
    command = [sys.executable, str(script), kind, str(volume), str(output), str(connectivity)]
    printed: list[bytes] = []
    seconds = timed(lambda: printed.append(subprocess.check_output(command)))
    with h5py.File(output) as theirs, h5py.File(ours.result) as result:
        sizes = np.sort(theirs["area"]), np.sort(result["components/voxels"])
        require(np.array_equal(*sizes), f"{kind} on {volume}")
    output.unlink()
    return seconds, float(printed[0])


def label_sizes(result: Path) -> list[float]:
    """The bytes of the labels, and of the same chunks under h5py's gzip level 1."""
    with h5py.File(result) as file, h5py.File("gzip", "w", "core", backing_store=False) as memory:
        labels = file["labels"]
        again = memory.create_dataset("labels", data=labels, chunks=labels.chunks, compression=1)
        memory.flush()
        return [labels.id.get_storage_size(), again.id.get_storage_size()]


def job_for(
    bench: Bench, file: Path, connectivity: int, name: str = "plain", **more: object
) -> WholeJob:
    sections = {"labeling": {"connectivity": connectivity}, "resources": {"threads": 2}} | more
    return WholeJob(bench.options.build, file, bench.scratch / f"{name}.h5", **sections)


def whole_process(bench: Bench) -> None:
    for (name, file), c in product(workloads(bench.options.workloads).items(), CONNECTIVITIES):
        job, case, real = job_for(bench, file, c), f"{name} {c}", name in REAL
        peers = {"cc3d": 7, "regionprops": 25} if real else {"cc3d": 4}
        timers = [partial(lambda *call: run_peer(*call)[0], kind, file, c, job) for kind in peers]
        ours, *theirs = bench.medians(job.run, *timers)
        for (kind, least), seconds in zip(peers.items(), theirs, strict=True):
            bench.table.speed_up(f"whole process, 2 cores: {kind}", case, [ours, seconds], least)
        bench.table.cost("size of labels: gzip 1", case, label_sizes(job.result), 1.5, "MiB")


def measurements(bench: Bench) -> None:
    more = {"measure": ["shape", "surface", "topology"], "fields": {"self": {"dataset": "volume"}}}
    for (name, file), c in product(
        workloads(bench.options.workloads, REAL).items(), CONNECTIVITIES
    ):
        job, case = job_for(bench, file, c, "measured", **more), f"{name} {c}"
        times = bench.medians(job.run, job_for(bench, file, c).run)
        bench.table.cost("all measurements: plain job", case, times, 2)
        _, theirs = run_peer("everything", file, c, job)  # Once, since it takes minutes.
        bench.table.speed_up("all measurements: regionprops_table", case, [times[0], theirs], 50)


def main() -> None:
    parts = (labelling, large, growth, no_cliffs, by_value, whole_process, measurements)
    parser = parser_for(__doc__, "build", parts)
    parser.add_argument("--segmentation", type=Path, help="a volume of ids, for by_value")
    options = parser.parse_args()
    run_parts(options, processor(), parts)


if __name__ == "__main__":
    main()
