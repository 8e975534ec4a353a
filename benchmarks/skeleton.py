#!/usr/bin/env python3
"""Times the skeleton with its tables, labelling and distances included. See docs/performance.md."""

from functools import partial
from pathlib import Path

import numpy as np
from contestant import package_of
from harness import Bench, parser_for, processor, run_parts, timed
from in_memory import InMemory, beside_one_thread
from volumes import corners, read, workloads

ONLY_LINES = {
    "skeleton": True,
    "labeling": {"connectivity": 26},
    "output": {"labels": False, "skeleton": True},
}


def beside_skan(bench: Bench) -> None:
    import skan
    from skimage.morphology import skeletonize

    def theirs(volume: np.ndarray) -> object:
        return skan.summarize(skan.Skeleton(skeletonize(volume.view(bool))), separator="_")

    for name, volume in corners(bench.options.workloads):
        theirs(volume[:64, :64, :64])  # Compiles its kernels.
        ours = partial(package_of(bench).analyse, volume, threads=1, **ONLY_LINES)
        times = [bench.medians(partial(timed, ours))[0], timed(partial(theirs, volume))]
        bench.table.speed_up("skeleton: scikit-image and skan, 400³", name, times, 5)


def one_ball(bench: Bench) -> None:
    for file in workloads(bench.options.workloads, ("rock",)).values():
        z, y, x = (axis - 255.5 for axis in np.ogrid[:512, :512, :512])
        job = partial(package_of(bench).analyse, threads=1, **ONLY_LINES)
        volumes = z * z + y * y + x * x < 255**2, read(file)
        times = bench.medians(*(partial(timed, partial(job, volume)) for volume in volumes))
        bench.table.cost("a ball that fills 512³: the rock", "", times, 10)


def scaling(bench: Bench) -> None:
    for name, volume in corners(bench.options.workloads):
        beside_one_thread(bench, "skeleton, 400³", name, InMemory(bench, volume, ONLY_LINES))


if __name__ == "__main__":
    parts = (beside_skan, one_ball, scaling)
    parser = parser_for(__doc__, "build", parts)
    parser.add_argument("--gpu-build", type=Path, help="for the part scaling")
    run_parts(parser.parse_args(), processor(), parts)
