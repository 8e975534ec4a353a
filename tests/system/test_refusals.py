"""Bad input gets one message that names the cause, and status 2, on any number of ranks."""

import h5py
import numpy as np
import pytest

SMALLEST = "input: {file: in.h5}\noutput: {file: out.h5}\n"


def write_text(voxspan):
    (voxspan.folder / "in.h5").write_text("A note, with a name that promises more.\n")


def cut_short(voxspan):
    path = voxspan.folder / "in.h5"
    path.write_bytes(path.read_bytes()[:-3000])


def stored(data):
    return lambda voxspan: voxspan.write_volume(data)


# For each case: the config, what is done to the input, and the words of the message.
CASES = {
    "no file": ({"input": {"file": "lost.h5"}}, None, ["lost.h5"]),
    "no dataset": ({"input": {"dataset": "/scan"}}, None, ["/scan", "/volume"]),
    "not HDF5": ({}, write_text, ["in.h5"]),
    "truncated": ({}, cut_short, ["in.h5", "truncated"]),
    "five axes": ({}, stored(np.ones((2, 3, 4, 5, 6), "u1")), ["input.axes"]),
    "text": ({"input": {"dataset": "volume"}}, stored(np.full((3, 3, 3), b"x")), ["/volume"]),
    "broken YAML": (SMALLEST + "filter: {largest: 1\n", None, ["job.yaml", "line"]),
    "unknown key": (SMALLEST + "labelling: {}\n", None, ["line 3", "labelling", "labeling"]),
    "bad choice": ({"labeling": {"connectivity": 8}}, None, ["connectivity", "8", "26"]),
    "bad number": ({"input": {"voxel_size": [1, 0, 1]}}, None, ["voxel_size"]),
    "unwritable output": ({"output": {"file": "in.h5/out.h5"}}, None, ["in.h5"]),
    "output is the input": ({"output": {"file": "./in.h5"}}, None, ["in.h5", "input"]),
    "narrow labels": ({"output": {"label_type": "uint8"}}, None, ["label_type", "uint16"]),
}


@pytest.fixture(autouse=True)
def job(voxspan, noise):
    voxspan.write_volume(noise((24, 24, 24), 0.2))
    voxspan.write_config()


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("case", CASES)
def test_bad_input(voxspan, case, ranks):
    config, spoil, words = CASES[case]
    voxspan.write_config(config)
    if spoil:
        spoil(voxspan)
    voxspan.refuses(*words, ranks=ranks)


def test_a_missing_config_is_named(voxspan):
    (voxspan.folder / "job.yaml").unlink()
    voxspan.refuses("job.yaml")


@pytest.mark.parametrize("ranks", [1, 2])
def test_an_unknown_option_is_named_once(voxspan, ranks):
    voxspan.refuses("--force", "voxspan run --help", arguments=["--force"], ranks=ranks)


@pytest.mark.parametrize("name", ["out.h5", "out.csv"])
def test_an_existing_output_needs_overwrite(voxspan, name):
    voxspan.write_config({"output": {"csv": "out.csv"}})
    (voxspan.folder / name).write_bytes(b"precious")
    voxspan.refuses(name, "--overwrite")
    assert (voxspan.folder / name).read_bytes() == b"precious"
    voxspan.run("--overwrite")
    assert (voxspan.folder / name).read_bytes() != b"precious"


@pytest.mark.parametrize("route", ["symbolic link", "hard link", "external link"])
def test_an_input_is_not_overwritten_under_another_name(voxspan, route):
    source, output = voxspan.folder / "in.h5", voxspan.folder / "out.h5"
    if route == "symbolic link":
        output.symlink_to(source)
    elif route == "hard link":
        output.hardlink_to(source)
    else:
        source.rename(output)
        with h5py.File(source, "w") as file:
            file["volume"] = h5py.ExternalLink("out.h5", "/volume")
    before = output.read_bytes()
    voxspan.refuses("input", arguments=["--overwrite"])
    assert output.read_bytes() == before


def test_a_mask_of_another_shape_is_refused_even_when_cropped_alike(voxspan):
    voxspan.write_volume(np.ones((23, 24, 24), "u1"), "mask.h5")
    voxspan.write_config({"input": {"mask": {"file": "mask.h5"}, "region": {"z": [0, 5]}}})
    voxspan.refuses("input.mask", "23 x 24 x 24", "24 x 24 x 24")
