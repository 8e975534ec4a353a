#!/usr/bin/env python3
"""The scripts that voxspan replaces, each run as a process: peers.py KIND INPUT OUTPUT CONNECTIVITY

Prints the seconds that the measurements alone took.
"""

import sys
import time
from typing import Any

import h5py
import numpy as np

ALWAYS = ("label", "area", "centroid", "bbox")
EVERYTHING = (
    *ALWAYS,
    *("equivalent_diameter_area", "inertia_tensor_eigvals", "euler_number"),
    *("intensity_mean", "intensity_std", "intensity_min", "intensity_max"),
)


def with_cc3d(volume: np.ndarray, connectivity: Any) -> tuple[np.ndarray, dict[str, Any], float]:
    import cc3d  # Here, so that a peer pays only for its own imports.

    labels = cc3d.connected_components(volume, connectivity=connectivity, binary_image=True)
    start = time.perf_counter()
    table: dict[str, Any] = dict(cc3d.statistics(labels, no_slice_conversion=True))
    table["area"] = table.pop("voxel_counts")
    return labels, {name: column[1:] for name, column in table.items()}, start


def with_scipy(
    volume: np.ndarray, connectivity: int, columns: tuple[str, ...]
) -> tuple[np.ndarray, dict[str, Any], float]:
    from scipy import ndimage
    from skimage.measure import regionprops_table

    structure = ndimage.generate_binary_structure(3, 1 if connectivity == 6 else 3)
    labels, _ = ndimage.label(volume, structure)
    start = time.perf_counter()
    field = volume if columns == EVERYTHING else None
    return labels, regionprops_table(labels, field, properties=columns), start


def main(kind: str, source: str, target: str, connectivity: str) -> None:
    with h5py.File(source) as file:
        volume = file["volume"][...]
    if kind == "cc3d":
        labels, table, start = with_cc3d(volume, int(connectivity))
    else:
        columns = {"regionprops": ALWAYS, "everything": EVERYTHING}[kind]
        labels, table, start = with_scipy(volume, int(connectivity), columns)
    print(time.perf_counter() - start)
    with h5py.File(target, "w") as file:
        narrow = labels.astype(np.min_scalar_type(len(table["area"])), copy=False)
        file.create_dataset("labels", data=narrow, chunks=(64, 64, 64), compression=1)
        for name, column in table.items():
            file[name] = column


if __name__ == "__main__":
    main(*sys.argv[1:])
