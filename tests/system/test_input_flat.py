"""NumPy and raw files, and files in no format that is read."""

import os

import numpy as np
import pytest
from stored import SHAPE, assert_reads, assert_refused, values_of

VOLUME = values_of("u2")


@pytest.mark.parametrize(("dtype", "order"), [("?", "C"), (">i4", "C"), ("u1", "F"), (">f8", "F")])
def test_npy(voxspan, dtype, order):
    volume = values_of(dtype, (20, 19, 37))
    np.save(voxspan.folder / "in.npy", np.asarray(volume, order=order))
    assert_reads(voxspan, volume, file="in.npy")


def test_axes_of_a_fortran_array_are_those_that_numpy_shows(voxspan):
    series = values_of("u2", (2, *SHAPE))
    np.save(voxspan.folder / "in.npy", np.asfortranarray(series))
    assert_reads(voxspan, series[1].T, file="in.npy", axes="txyz", select={"t": 1})


def test_a_truncated_npy(voxspan):
    np.save(voxspan.folder / "in.npy", VOLUME)
    os.truncate(voxspan.folder / "in.npy", VOLUME.nbytes)
    assert_refused(voxspan, "in.npy", "truncated", file="in.npy")


def test_raw(voxspan):
    (voxspan.folder / "in.raw").write_bytes(b"odd" + VOLUME.astype(">u2").tobytes())
    keys = {"file": "in.raw", "shape": list(SHAPE), "dtype": "uint16", "byte_order": "big"}
    assert_refused(voxspan, "in.raw", str(VOLUME.nbytes + 3), str(VOLUME.nbytes), **keys)
    assert_refused(voxspan, "input.shape", "input.dtype", file="in.raw")
    assert_refused(voxspan, "input.dataset", dataset="volume", offset=3, **keys)
    assert_reads(voxspan, VOLUME, offset=3, **keys)


def test_offsets_beyond_4_gib(voxspan):
    shape = [5000, 1000, 1000]
    with open(voxspan.folder / "in.raw", "wb") as sparse:
        sparse.truncate(np.prod(shape))
    corner = values_of("u1")
    np.memmap(voxspan.folder / "in.raw", "u1", "r+", shape=tuple(shape))[-7:, -19:, -37:] = corner
    region = {"z": [4993, 5000], "y": [981, 1000], "x": [963, 1000]}
    assert_reads(voxspan, corner, file="in.raw", shape=shape, dtype="uint8", region=region)


@pytest.mark.parametrize(
    ("content", "word"),
    [(b"", "empty"), (b"MATLAB 5.0 MAT-file", "-v7.3"), (b"CDF\x01", "nccopy"), (b"PK\3\4", "npz")],
)
def test_other_files_get_advice(voxspan, content, word):
    (voxspan.folder / "in.h5").write_bytes(content)
    assert_refused(voxspan, "in.h5", word)


def test_a_pipe_is_refused_at_once(voxspan):
    os.mkfifo(voxspan.folder / "in.h5")
    assert_refused(voxspan, "in.h5", "pipe")
