"""What the tests of input formats share: volumes to store, and a way to see what was read."""

import functools
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM

SHAPE = (7, 19, 37)


@functools.cache
def version_text():
    return subprocess.check_output([PROGRAM, "--version"], text=True)


def require_built_in(name):
    if name not in version_text():
        pytest.skip(f"built without {name}")


def values_of(dtype, shape=SHAPE, seed=0):
    """Short runs, so that they compress, of values from the whole range of the type."""
    dtype, random = np.dtype(dtype), np.random.default_rng(seed)
    count, native = int(np.prod(shape)), dtype.newbyteorder("=")
    if dtype.kind == "b":
        values = random.random(count) < 0.5
    elif dtype.kind == "f":
        values = random.normal(0, 100, count)
    else:
        values = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, native, True)
    return values.repeat(3)[:count].reshape(shape).astype(dtype)


def read_back(voxspan, ranks=1, **keys):
    """Every voxel as the program read it, the result, and what it printed."""
    config = {"foreground": "all", "labeling": {"by_value": True}, "input": keys}
    voxspan.write_config(config)
    printed = voxspan.run("--overwrite", ranks=ranks)
    result = voxspan.read()
    values = result["components/value"][result["labels"].astype(np.int64) - 1]
    return values, result, printed


def assert_reads(voxspan, expected, voxel_size=(1, 1, 1), unit="voxel", warns=None, **keys):
    """`keys` go into `input`. `warns` is a word of the warning expected, if one is."""
    values, result, printed = read_back(voxspan, **keys)
    expected = expected.astype(expected.dtype.newbyteorder("="))
    np.testing.assert_array_equal(values, expected, strict=True)
    np.testing.assert_allclose(result["summary/voxel_size"], voxel_size, rtol=1e-12)
    assert result["summary/unit"] == unit
    assert warns in printed.stderr if warns else "warning" not in printed.stderr, printed.stderr
    return printed


def assert_refused(voxspan, *words, **keys):
    ranks = keys.pop("ranks", 1)
    voxspan.write_config({"input": keys})
    voxspan.refuses(*words, ranks=ranks)
