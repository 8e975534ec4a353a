#!/usr/bin/env python3
"""Times smoothed meshes in memory, through the Python package. See docs/performance.md.

The peer is VTK's smoothed SurfaceNets on one thread.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from contestant import package_of
from harness import Bench, cpu_seconds, parser_for, processor, require, run_parts
from in_memory import InMemory, beside_one_thread
from volumes import corners

ONLY_MESH = {"output": {"mesh": True, "labels": False}}


def mesh_of(bench: Bench, volume: Any, threads: int | None = None) -> Any:
    return package_of(bench).analyse(volume, threads=threads, **ONLY_MESH).mesh


def surface_nets(volume: np.ndarray) -> int:
    """Returns its number of triangles."""
    from vtkmodules import vtkCommonCore, vtkCommonDataModel, vtkFiltersCore
    from vtkmodules.util.numpy_support import numpy_to_vtk

    vtkCommonCore.vtkSMPTools.SetBackend("Sequential")
    image = vtkCommonDataModel.vtkImageData()
    image.SetDimensions(*volume.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(volume.ravel()))
    nets = vtkFiltersCore.vtkSurfaceNets3D()
    nets.SetInputData(image)
    nets.SetValue(0, 1)
    nets.Update()
    return int(nets.GetOutput().GetNumberOfCells())


def cpu(bench: Bench) -> None:
    for name, volume in corners(bench.options.workloads):
        # VTK leaves a surface open at the border.
        corner = np.pad(volume[:64, :64, :64], 1)
        require(len(mesh_of(bench, corner).faces) == surface_nets(corner), "triangles")
        ours, peer = partial(mesh_of, bench, volume, 1), partial(surface_nets, volume)
        times = bench.medians(partial(cpu_seconds, ours), partial(cpu_seconds, peer))
        bench.table.speed_up("mesh, 400³, 1 thread: VTK's SurfaceNets", name, times, 1.5)


def errors_of(bench: Bench, volume: np.ndarray) -> tuple[np.ndarray, float]:
    """Each object's relative error in volume, and the area of all."""
    result = package_of(bench).analyse(volume, **ONLY_MESH)
    vertices, faces, labels = result.mesh
    a, b, c = (vertices[corner, ::-1].astype(float) for corner in faces.T)
    areas = np.cross(b - a, c - a) / 2
    enclosed = np.bincount(labels, np.einsum("ij,ij->i", areas, a) / 3)[1:]
    return enclosed / result.components["voxels"] - 1, float(np.linalg.norm(areas, axis=1).sum())


def accuracy(bench: Bench) -> None:
    """Prints the range of the errors."""

    def spread(errors: Any) -> str:
        return f"{np.min(errors):+.2%} to {np.max(errors):+.2%}"

    offsets = np.random.default_rng(0).random((20, 3, 1, 1, 1))
    for radius in (5, 10, 20):
        places = np.indices((2 * radius + 4,) * 3) - radius - 1
        balls = [errors_of(bench, np.linalg.norm(places - it, axis=0) < radius) for it in offsets]
        areas = [area / (4 * np.pi * radius**2) - 1 for _, area in balls]
        print(f"radius {radius}: volume {spread([it for it, _ in balls])}, area {spread(areas)}")
    for name, volume in corners(bench.options.workloads):
        print(f"the objects of {name}: volume {spread(errors_of(bench, volume)[0])}")


def scaling(bench: Bench) -> None:
    for name, volume in corners(bench.options.workloads):
        beside_one_thread(bench, "mesh, 400³", name, InMemory(bench, volume, ONLY_MESH))


if __name__ == "__main__":
    parts = [cpu, accuracy, scaling]
    parser = parser_for(__doc__, "build", parts)
    parser.add_argument("--gpu-build", type=Path, help="for the part scaling")
    run_parts(parser.parse_args(), processor(), parts)
