"""`skeleton` keeps each object's topology, and measures shapes whose lines are known."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

JOB = {"skeleton": True, "output": {"skeleton": True}}
CORNERS = np.ones((3, 3, 3))


def euler_number(voxels, periodic):
    """Corners less edges plus faces less cubes of the closed voxels."""
    voxels = np.pad(voxels, [(0, 0 if axis in periodic else 1) for axis in "zyx"])
    total = 0
    for widened in np.ndindex(2, 2, 2):
        cells = voxels
        for axis in np.flatnonzero(widened):
            cells = cells | np.roll(cells, 1, axis)
        total += (-1) ** (3 - sum(widened)) * cells.sum()
    return total


def cavities(voxels):
    return ndimage.label(~np.pad(voxels, 1))[1] - 1


def round_about(shape, segments, radius, size=(1, 1, 1)):
    """The voxels within `radius` of some segments, in the size's unit from the first corner."""
    centres = (np.stack(np.indices(shape), -1) + 0.5) * size
    inside = np.zeros(shape, bool)
    for start, end in np.array(segments, float):
        way = end - start
        share = np.clip((centres - start) @ way / max(way @ way, 1e-9), 0, 1)
        inside |= np.linalg.norm(centres - start - share[..., None] * way, axis=-1) < radius
    return inside


def table(result, name):
    return {key.split("/")[1]: values for key, values in result.items() if key.startswith(name)}


def places(nodes):
    return np.column_stack([nodes[f"position_{axis}"] for axis in "zyx"])


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("shape", "sigma", "labeling", "masked", "size"),
    [
        ((18, 20, 70), 1.2, {}, False, 1),
        ((12, 14, 66), 0.5, {"connectivity": 26}, True, [2, 1, 1]),
        ((13, 15, 65), 1.2, {"periodic": ["z", "y", "x"]}, False, 1),
        ((2, 3, 128), 0.7, {"periodic": ["z", "y", "x"], "by_value": True}, False, 1),
        ((16, 17, 30), 2, {"by_value": True, "periodic": ["x"]}, True, 1),
        ((20, 20, 20), 1.5, {"keep_ids": True}, False, 1),
        ((20, 22, 24), 2, {"split": True}, False, 1),
        ((1, 50, 70), 1.5, {}, False, 1),
    ],
)
def test_topology_is_kept_however_the_job_is_cut(voxspan, shape, sigma, labeling, masked, size):
    rng = np.random.default_rng(sum(shape))
    field, other = (ndimage.gaussian_filter(rng.random(shape), sigma, mode="wrap") for _ in "ab")
    volume = (field > np.quantile(field, 0.55)) * np.where(other > np.median(other), 7, 3)
    config = JOB | {"labeling": labeling, "filter": {"min_voxels": 2}}
    config["input"] = {"voxel_size": size}
    if masked:
        voxspan.write_volume(other < np.quantile(other, 0.9), "sample.h5")
        config["input"]["mask"] = "sample.h5"
    result = voxspan.analyse(volume.astype(np.uint8), config)
    cut = config | {"resources": {"slab_planes": 2}}
    voxspan.assert_identical(result, voxspan.analyse(None, cut, ranks=3))

    labels, lines, periodic = result["labels"], result["skeleton"] > 0, labeling.get("periodic", "")
    nodes, branches = table(result, "nodes/"), table(result, "branches/")
    ends = np.concatenate([branches["first"], branches["second"]])
    assert np.array_equal(np.bincount(ends, minlength=len(nodes["label"])), nodes["degree"])
    assert (branches["length"] > 0).all()
    assert not lines[labels == 0].any() and 0 < lines.sum() < 0.8 * np.count_nonzero(labels)
    graph = coo_array(
        (ends * 0 + 1, (ends, np.roll(ends, len(ends) // 2))), (len(nodes["label"]),) * 2
    )
    pieces = connected_components(graph)[1]
    for row, label in enumerate(result["components/label"]):
        own, its_nodes = labels == label, nodes["label"] == label
        euler = euler_number(own, periodic)
        assert euler_number(own & lines, periodic) == euler
        assert result["components/branches"][row] == np.sum(branches["label"] == label)
        if periodic:
            continue
        count = ndimage.label(own, CORNERS)[1]
        assert ndimage.label(own & lines, CORNERS)[1] == len(set(pieces[its_nodes])) == count
        assert cavities(own & lines) == cavities(own)
        if cavities(own) == 0:
            assert its_nodes.sum() - result["components/branches"][row] == euler
        for axis in np.flatnonzero(np.array(shape) > 1):
            for end in (0, -1):
                assert (own & lines).take(end, axis).any() == own.take(end, axis).any()


@pytest.mark.parametrize("size", [(1, 1, 1), (2, 0.8, 0.8)])
def test_a_fork_has_its_lengths_and_places(voxspan, size):
    middle = np.array([24.2, 23.7, 24.4])
    ways = np.array([[2, 1, 2], [-2, 2, -1], [0, -3, -1]], float)
    ways /= np.linalg.norm(ways, axis=1)[:, None]
    shape = [round(48 / step) for step in size]
    fork = round_about(shape, [(middle, middle + 19 * way) for way in ways], 3.5, size)
    result = voxspan.analyse(fork, JOB | {"input": {"voxel_size": list(size), "origin": [5, 0, 0]}})
    nodes = table(result, "nodes/")
    assert sorted(nodes["degree"]) == [1, 1, 1, 3]
    wanted = np.vstack([middle, middle + 22.5 * ways]) + np.array([5, 0, 0])
    assert np.linalg.norm(places(nodes)[:, None] - wanted, axis=2).min(0).max() < 2.5
    assert result["summary/skeleton_length"] == pytest.approx(3 * 22.5, rel=0.03)
    assert result["summary/skeleton_diameter_d50"] == pytest.approx(7, abs=1)
    assert result["summary/orientation_zy"] == pytest.approx(ways[:, 0] @ ways[:, 1] / 3, abs=0.05)


def test_twigs_go_unless_they_are_long_or_end_on_the_border(voxspan):
    trunk = [(8, 12, 8), (8, 12, 92)]
    twigs = [[(8, 12, 35), (8, 22, 35)], [(8, 12, 65), (8, -5, 65)]]
    voxspan.write_volume(round_about((16, 30, 100), [trunk, *twigs], 3))
    ends = [voxspan.analyse(None, {"skeleton": {"prune": n}})["summary/ends"] for n in (1, 3)]
    assert ends == [4, 3]
    assert voxspan.read()["nodes/position_y"].min() == pytest.approx(0, abs=1e-9)


def test_a_ring_a_blob_and_a_shell_have_one_node(voxspan):
    z, y, x = np.indices((24, 40, 100)) - np.reshape([11.6, 19.7, 0], (3, 1, 1, 1))
    ring = np.hypot(np.hypot(y, x - 20) - 14, z) < 3
    ball, hollow = (np.sqrt(z * z + y * y + (x - centre) ** 2) for centre in (55.2, 82))
    config = JOB | {"output": {"report": True, "csv": True}}
    result = voxspan.analyse(ring | (ball < 9) | (abs(hollow - 8) < 2), config)
    order = np.argsort(result["nodes/position_x"])
    assert list(result["nodes/degree"][order]) == [2, 0, 0]
    assert result["nodes/position_x"][order][1:] == pytest.approx([55.7, 82.5], abs=1)
    assert result["branches/length"] == pytest.approx([2 * np.pi * 14], rel=0.015)
    assert "<h2>Skeleton</h2>" in (voxspan.folder / "out.html").read_text()
    assert (voxspan.folder / "out_branches.csv").exists()


@pytest.mark.gpu
def test_lines_are_whole_however_often_they_change_ranks(voxspan):
    """A ring that stands upright, a line that weaves round a seam, and a twig across one."""
    z, y, x = np.indices((24, 12, 120)) - np.reshape([11.6, 5.7, 0], (3, 1, 1, 1))
    ring = np.hypot(np.hypot(z, x - 14) - 9, y) < 2
    turns = [(12 + 3 * (-1) ** i, 6, 32 + 8 * i) for i in range(8)]
    fork = [[(10, 6, 98), (10, 6, 117)], [(10, 6, 108), (14, 6, 108)]]
    lines = round_about(ring.shape, [*pairwise(turns), *fork], 2)
    result = voxspan.analyse(ring | lines, JOB)
    voxspan.assert_identical(result, voxspan.analyse(None, JOB, ranks=4))
    assert list(result["components/branches"]) == [1, 1, 1]
    assert sorted(result["nodes/degree"]) == [1, 1, 1, 1, 2]


def test_a_small_ring_keeps_its_length(voxspan):
    radius = np.hypot(*(np.indices((9, 9)) - 4))
    result = voxspan.analyse(np.pad([abs(radius - 3) < 0.8], 1), JOB)
    assert result["branches/length"] == pytest.approx([2 * np.pi * 3], abs=np.pi), "half a voxel"


def test_a_line_round_a_period_has_that_chord(voxspan):
    rod = np.zeros((9, 9, 31), np.uint8)
    rod[2:7, 2:7] = 1
    result = voxspan.analyse(rod, JOB | {"labeling": {"periodic": "x"}})
    assert (*result["branches/length"], *result["branches/chord"]) == pytest.approx((31, 31))
    assert result["skeleton"][4, 4].all() and result["skeleton"].sum() == 31


def test_a_line_that_is_thin_already_keeps_all_its_voxels(voxspan):
    line = np.pad(np.eye(20, dtype=np.uint8)[None], 2)
    result = voxspan.analyse(line, JOB | {"labeling": {"connectivity": 26}})
    assert np.array_equal(result["skeleton"], line)
    assert result["summary/skeleton_length"] == pytest.approx(20 * np.sqrt(2))


@pytest.mark.parametrize("value", [0, 1])
def test_a_volume_of_one_value(voxspan, value):
    config = JOB | {"output": {"report": True, "xdmf": True}}
    result = voxspan.analyse(np.full((5, 6, 7), value, np.uint8), config, ranks=2)
    assert np.isfinite(result["summary/skeleton_length"])
    assert set(result["nodes/label"]) == set(range(1, value + 1))


@pytest.mark.parametrize(
    ("config", "word"),
    [({"skeleton": {"prune": -1}}, "prune"), ({"output": {"skeleton": True}}, "skeleton: true")],
)
def test_a_wrong_job_is_refused(voxspan, config, word):
    voxspan.write_volume(np.ones((3, 4, 4), np.uint8))
    voxspan.write_config(config)
    voxspan.refuses("skeleton", word)


def test_scratch_files_and_threads_change_nothing(voxspan):
    field = ndimage.gaussian_filter(np.random.default_rng(5).random((150, 64, 130), np.float32), 2)
    config = JOB | {"labeling": {"by_value": True}}
    roomy = voxspan.analyse(np.digitize(field, [0.5, 0.51]).astype(np.uint8), config)
    tight = config | {"resources": {"memory": "8 MiB", "threads": 1}}
    voxspan.assert_identical(roomy, voxspan.analyse(None, tight))
    assert "no files" not in voxspan.run("--dry-run", "--overwrite").stdout
