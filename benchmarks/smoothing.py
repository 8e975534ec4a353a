#!/usr/bin/env python3
"""Times the filters beside SciPy or CuPy, on threads and ranks, and morphology beside SciPy.

The volumes are made into noisy grey scans of 8 and 16 bits. See docs/performance.md.
"""

import os
import shlex
import statistics
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from distance import Mapper
from harness import CORES, Bench, parser_for, processor, require, run_parts, timed, timed_on_gpu
from scipy import ndimage
from volumes import REAL, read, workloads

# The size of each filter, and the least speed-up over SciPy.
FILTERS = {"gaussian": (1.5, 10), "median": (1, 50)}
LEAST_OVER_CUPY = 5
LEAST_ON_16_CORES = 10


class Ours:
    """Runs the program of smoothing.cpp on one volume."""

    def __init__(self, bench: Bench, volume: np.ndarray) -> None:
        self.bench, self.shape, self.dtype = bench, volume.shape, volume.dtype
        self.file, self.saved = bench.scratch / "volume.raw", bench.scratch / "filtered.raw"
        volume.tofile(self.file)

    def seconds(
        self, step: str, size: float, threads: int = 1, ranks: int = 1, save: bool = False
    ) -> float:
        """The median, after one run that warms the memory."""
        options = self.bench.options
        launcher = [*shlex.split(options.mpiexec), ranks] if ranks > 1 else []
        line = [*launcher, options.build / "bin/smoothing_benchmark", step, size]
        line += [options.repeats + 1, self.file, *self.shape, self.dtype, *[self.saved] * save]
        environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
        times = subprocess.check_output(list(map(str, line)), env=environment, text=True).split()
        return statistics.median(map(float, times[1:]))

    def result(self, step: str) -> np.ndarray:
        dtype = np.float32 if step == "gaussian" else self.dtype
        return np.fromfile(self.saved, dtype).reshape(self.shape)


def as_scan(volume: Any, dtype: str, xp: Any) -> Any:
    scale = np.iinfo(dtype).max // 255
    grey = xp.random.default_rng(0).integers(0, 100 * scale, volume.shape, xp.int32).astype(dtype)
    grey += (volume != 0).astype(dtype) * (100 * scale)
    return grey


def scans(bench: Bench, folder: Path | None, xp: Any = np) -> Iterator[tuple[str, Any]]:
    for name, file in workloads(folder, tuple(bench.options.volumes)).items():
        volume = xp.asarray(read(file)[: bench.options.planes])
        for dtype in ("uint8", "uint16"):
            yield f"{name} {dtype}", as_scan(volume, dtype, xp)


def peer_filter(library: Any, step: str, scan: Any) -> Any:
    size = FILTERS[step][0]
    if step == "gaussian":
        return library.gaussian_filter(scan, size, output=np.float32)
    return library.median_filter(scan, 2 * size + 1)


def require_same(step: str, ours: Any, theirs: Any, case: str) -> None:
    if step == "gaussian":
        require(abs(ours - theirs).max() <= 1e-5 * theirs.max(), f"{step} of {case}")
    else:
        require((ours == theirs).all(), f"{step} of {case}")


def one_thread(bench: Bench) -> None:
    """SciPy takes so long that it runs once."""
    for case, scan in scans(bench, bench.options.workloads):
        ours = Ours(bench, scan)
        for step, (size, least) in FILTERS.items():
            results: list[np.ndarray] = []
            theirs = timed(lambda: results.append(peer_filter(ndimage, step, scan)))  # noqa: B023
            times = [ours.seconds(step, size, save=True), theirs]
            require_same(step, ours.result(step), results[0], case)
            bench.table.speed_up(f"{step} {size}, 1 thread: SciPy", case, times, least)


def scaling(bench: Bench) -> None:
    least = LEAST_ON_16_CORES if CORES == 16 else None
    for file in workloads(bench.options.large or bench.options.workloads, ("rock",)).values():
        volume = read(file)
        scan = as_scan(volume, "uint8", np)
        for step, size, values in (
            ("gaussian", 1.5, scan),
            ("median", 1, scan),
            ("close", 8, volume),
        ):
            ours = Ours(bench, values)
            alone = ours.seconds(step, size)
            for kind in ("threads", "ranks"):
                times = [ours.seconds(step, size, **{kind: CORES}), alone]  # type: ignore[arg-type]
                bench.table.speed_up(f"{step} {size}, {CORES} {kind}: 1", "rock", times, least)


def morphology(bench: Bench) -> None:
    """SciPy's fastest way to a large ball is a threshold on distances, at any radius alike."""
    for file in workloads(bench.options.workloads, ("rock",)).values():
        volume = read(file)[: bench.options.planes]
        ours = Ours(bench, volume)
        theirs = timed(partial(ndimage.distance_transform_edt, volume == 0))
        for (step, passes), radius in product((("dilate", 1), ("close", 2)), (2, 8, 32)):
            times = [ours.seconds(step, radius), passes * theirs]
            bench.table.speed_up(f"{step} {radius}, 1 thread: SciPy's distances", "rock", times, 1)


def closing(bench: Bench) -> None:
    """Beside our own distances to the foreground, in the volume padded by the radius."""
    for name, file in workloads(bench.options.workloads, ("rock", "cathode")).items():
        volume = read(file)[: bench.options.planes]
        for radius in (16, 64):
            ours = Ours(bench, volume).seconds("close", radius)
            one = Mapper(bench, np.pad(volume, radius) == 0).seconds("distance")
            bench.table.cost(f"close {radius}, 1 thread: one transform", name, [ours, one], None)


def gpu(bench: Bench) -> None:
    import cupy as cp
    from cupyx.scipy import ndimage as library

    for case, scan in scans(bench, bench.options.large, cp):
        ours = Ours(bench, scan.get())
        for step, (size, _) in FILTERS.items():
            seconds = ours.seconds(step, size, CORES, save=True)
            require_same(
                step, cp.asarray(ours.result(step)), peer_filter(library, step, scan), case
            )
            cp.cuda.Device().synchronize()
            peer = partial(peer_filter, library, step, scan)
            times = [seconds, *bench.medians(partial(timed_on_gpu, peer))]
            bench.table.speed_up(f"{step} {size}, GPU: CuPy", case, times, LEAST_OVER_CUPY)


def main() -> None:
    parts = (one_thread, scaling, morphology, closing, gpu)
    parser = parser_for(__doc__, "build", parts)
    parser.set_defaults(only=["one_thread", "scaling", "morphology"])
    parser.add_argument("--volumes", nargs="+", choices=REAL, default=REAL)
    parser.add_argument("--planes", type=int, help="take only so many, for a shorter run")
    parser.add_argument("--mpiexec", default="mpiexec -n", help="default: %(default)s")
    run_parts(parser.parse_args(), processor(), parts)


if __name__ == "__main__":
    main()
