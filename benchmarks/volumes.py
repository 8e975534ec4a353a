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


def corners(folder: Path | None) -> Iterator[tuple[str, np.ndarray]]:
    """The first 400³ of the rock and the cathode."""
    for name, file in workloads(folder, ("rock", "cathode")).items():
        yield name, np.ascontiguousarray(read(file)[:400, :400, :400])


def scan_of(pores: np.ndarray) -> np.ndarray:
    """Dark pores in a bright solid, with noise that repeats every 61 planes."""
    noise = np.random.default_rng(1).integers(0, 64, (61, *pores.shape[1:]), np.uint8)
    scan = np.empty(pores.shape, np.uint8)
    for z, plane in enumerate(pores):
        scan[z] = noise[z % len(noise)] + np.uint8(150) - np.uint8(100) * plane
    return scan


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
