#!/usr/bin/env python3
"""Times a build beside another, such as the last release, in turns. See docs/performance.md."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from contestant import Labeller, WholeJob
from harness import CONNECTIVITIES, CORES, Bench, parser_for, processor, require, run_parts
from in_memory import InMemory
from volumes import REAL, WORKLOADS, read, scan_of, workloads

ALL_MEASUREMENTS = {
    "measure": ["shape", "surface", "topology"],
    "fields": {"self": {"dataset": "volume"}},
}
NETWORK = {
    "preprocess": [{"gaussian": 1}],
    "foreground": {"otsu": "below"},
    "labeling": {"split": True},
    "measure": ["shape", "contacts", "distance"],
}
NO_LABELS = {"output": {"labels": False}}


def volumes(bench: Bench) -> dict[str, Path]:
    return workloads(bench.options.workloads, tuple(bench.options.volumes))


def labelling(bench: Bench) -> None:
    options = bench.options
    start = partial(Labeller, threads=options.threads or 1, scratch=bench.scratch)
    with start(options.build) as ours, start(options.other) as theirs:
        for name, file in volumes(bench).items():
            volume = read(file)
            ours.load(volume)
            theirs.load(volume)
            for mode, c in product(options.modes, CONNECTIVITIES):
                timers = partial(ours.run, c, mode), partial(theirs.run, c, mode)
                times = bench.medians(*timers)
                require(ours.components == theirs.components, f"{name} {c}")
                bench.table.cost(f"labelling ({mode}): other build", f"{name} {c}", times, None)


def under_gzip(file: Path, scratch: Path) -> Path:
    with h5py.File(file) as given:
        if given["volume"].compression == "gzip":
            return file
        with h5py.File(scratch / file.name, "w") as copy:
            copy.create_dataset("volume", data=given["volume"], chunks=(64,) * 3, compression=4)
    return scratch / file.name


def columns(result: Path) -> Iterator[tuple[str, np.ndarray]]:
    with h5py.File(result) as file:
        yield from ((name, column[...]) for name, column in file["components"].items())


def whole_job(bench: Bench) -> None:
    options, table = bench.options, bench.table
    for name, given in volumes(bench).items():
        file = under_gzip(given, bench.scratch)
        for c in CONNECTIVITIES:
            common = {
                "labeling": {"connectivity": c},
                "resources": {"threads": options.threads or CORES},
            }
            kinds = [common, common | ALL_MEASUREMENTS] if name in REAL else [common]
            jobs = [
                WholeJob(build, file, bench.scratch / f"{i}.h5", **sections)
                for i, (sections, build) in enumerate(
                    product(kinds, (options.build, options.other))
                )
            ]
            times, case = bench.medians(*(job.run for job in jobs)), f"{name} {c}"
            table.cost("whole job: other build", case, times[:2], None)
            if name in REAL:
                ours = dict(columns(jobs[2].result))
                for column, values in columns(jobs[3].result):
                    require(np.array_equal(ours[column], values, equal_nan=True), column)
                table.cost("all measurements: other build", case, times[2:], None)
                table.cost("all measurements: plain job", case, times[2::-2], None)


def in_memory(
    bench: Bench, what: str, sections: dict[str, Any], prepare: Callable[[Any], Any] = np.asarray
) -> None:
    """On the --large volumes, or else the smaller."""
    options = bench.options
    names = tuple(name for name in options.volumes if name in REAL)
    for name, file in workloads(options.large or options.workloads, names).items():
        job = InMemory(bench, prepare(read(file)), sections)
        times = [job.seconds(it, options.threads or CORES) for it in (options.build, options.other)]
        bench.table.speed_up(f"{what}: other build", name, times, None)


def network(bench: Bench) -> None:
    in_memory(bench, "grey scan to pore network", NETWORK, scan_of)


def thickness(bench: Bench) -> None:
    in_memory(bench, "thickness", {"measure": ["thickness"]} | NO_LABELS)


def transport(bench: Bench) -> None:
    in_memory(bench, "transport along z", {"transport": {"axes": ["z"]}} | NO_LABELS)


def main() -> None:
    parts = (labelling, whole_job, network, thickness, transport)
    modes = ("labels", "touched", "table")
    parser = parser_for(__doc__, "build", parts)
    parser.add_argument("other", type=Path, help="the other build's folder, which has bin/")
    parser.add_argument("--volumes", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--modes", nargs="+", choices=modes, default=modes)
    parser.add_argument("--threads", type=int, help="default: 1 for labelling, all for a job")
    parser.set_defaults(only=["labelling", "whole_job"])
    run_parts(parser.parse_args(), processor(), parts)


if __name__ == "__main__":
    main()
