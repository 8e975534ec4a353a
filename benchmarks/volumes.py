"""The volumes that are timed."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

REAL = ("rock", "cathode", "cells")
WORKLOADS = (*REAL, "noise")
ODD_SHAPES = ((1, 16384, 16384), (65536, 64, 64), (4096, 4096, 4))


def read(path: Path) -> np.ndarray:
    with h5py.File(path) as file:
        return file["volume"][...]


def workloads(folder: Path | None, names: tuple[str, ...] = WORKLOADS) -> dict[str, Path]:
    """Empty if the command line did not give the folder."""
    return {name: folder / f"{name}.h5" for name in names} if folder else {}


def cliffs(build: Path, rock: Path, scratch: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Extreme patterns in the rock's shape, and the rock mirrored into extreme shapes."""
    volume = read(rock)
    for kind in ("checkerboard", "solid", "empty", "spiral"):
        file = scratch / f"{kind}.h5"
        command = ["generate", kind, file, "--shape", ",".join(map(str, volume.shape))]
        subprocess.run([build / "bin/voxspan", *command], check=True, stdout=subprocess.DEVNULL)
        yield kind, read(file)
    for shape in ODD_SHAPES:
        part = volume[: shape[0], : shape[1], : shape[2]]
        widths = [(0, whole - have) for whole, have in zip(shape, part.shape, strict=True)]
        yield " × ".join(map(str, shape)), np.pad(part, widths, mode="symmetric")
