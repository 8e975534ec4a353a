"""Labels and the columns that are always there, against SciPy and answers worked out by hand."""

import numpy as np
import pytest
from scipy import ndimage

REACH = {6: 1, 18: 2, 26: 3}


def scipy_labels(volume, connectivity=6):
    return ndimage.label(volume, ndimage.generate_binary_structure(3, REACH[connectivity]))[0]


def with_voxels(shape, *voxels):
    volume = np.zeros(shape, np.uint8)
    for voxel in voxels:
        volume[voxel] = 1
    return volume


def check_table(result, labels, voxel_volume):
    ids = np.arange(1, labels.max() + 1)
    voxels = np.bincount(labels.ravel())[1:]
    boxes = ndimage.find_objects(labels)
    centroids = np.reshape(ndimage.center_of_mass(labels > 0, labels, ids), (-1, 3))
    touches = np.zeros(len(ids), bool)
    expected = {"label": ids, "voxels": voxels, "volume": voxels * voxel_volume}
    for axis, (letter, length) in enumerate(zip("zyx", labels.shape, strict=True)):
        begin = np.array([box[axis].start for box in boxes], int)
        end = np.array([box[axis].stop for box in boxes], int)
        percolates = (begin == 0) & (end == length) & (length > 1)
        touches |= ((begin == 0) | (end == length)) & (length > 1)
        expected |= {f"begin_{letter}": begin, f"end_{letter}": end}
        expected |= {f"centroid_{letter}": centroids[:, axis], f"percolates_{letter}": percolates}
        share = voxels[percolates].sum() / labels.size
        assert result[f"summary/percolating_fraction_{letter}"] == share
    for name, values in (expected | {"touches_border": touches}).items():
        np.testing.assert_allclose(result[f"components/{name}"], values, rtol=1e-13, err_msg=name)
    assert result["summary/foreground_fraction"] == voxels.sum() / labels.size
    assert result["summary/enclosed_fraction"] == voxels[~touches].sum() / labels.size
    sizes = np.bincount(np.log2(voxels).astype(int))
    np.testing.assert_array_equal(result["component_sizes/components"], sizes)


def check_spans(result, labels):
    rows = labels.reshape(-1, labels.shape[2])
    steps = np.diff(np.pad(rows > 0, ((0, 0), (1, 1))).astype(int))
    row, begin = np.nonzero(steps == 1)
    np.testing.assert_array_equal(result["spans/begin"], begin)
    np.testing.assert_array_equal(result["spans/end"], np.nonzero(steps == -1)[1])
    np.testing.assert_array_equal(result["spans/label"], rows[row, begin])
    np.testing.assert_array_equal(np.diff(result["spans/row_offsets"]), (steps == 1).sum(axis=1))


def run_all(voxspan, volumes, config, **options):
    """The results of one batch, which starts the program once for all volumes."""
    for index, volume in enumerate(volumes):
        voxspan.write_volume(volume, f"in/{index}.h5")
    config["input"] = config.get("input", {}) | {"file": None, "files": "in/*.h5"}
    config["output"] = config.get("output", {}) | {"file": "out/{name}.h5"}
    voxspan.write_config(config)
    voxspan.run(**options)
    return [voxspan.read(f"out/{index}.h5") for index in range(len(volumes))]


@pytest.mark.parametrize(
    ("connectivity", "ranks"),
    [
        (6, 3),
        (26, 7),
        *(pytest.param(*c, marks=pytest.mark.gpu) for c in [(6, 1), (18, 2), (26, 1)]),
    ],
)
def test_noise_of_odd_shapes_agrees_with_scipy(voxspan, noise, connectivity, ranks):
    shapes = [(1, 1, 90), (1, 90, 1), (90, 1, 1), (3, 8, 63), (5, 5, 64), (8, 3, 65), (11, 19, 131)]
    density = {6: 0.33, 18: 0.14, 26: 0.11}[connectivity]
    volumes = [noise(shape, density, seed) for seed, shape in enumerate(shapes)]
    config = {
        "input": {"voxel_size": [4, 0.5, 1.5]},
        "labeling": {"connectivity": connectivity},
        "output": {"spans": True, "mask": True},
    }
    for volume, result in zip(volumes, run_all(voxspan, volumes, config, ranks=ranks), strict=True):
        labels = scipy_labels(volume, connectivity)
        np.testing.assert_array_equal(result["labels"], labels)
        np.testing.assert_array_equal(result["mask"], volume)
        check_table(result, labels, voxel_volume=3)
        check_spans(result, labels)


@pytest.mark.parametrize("connectivity", REACH)
def test_contacts_across_seams_and_words(voxspan, connectivity):
    z, y, x = np.ogrid[:20, :20, :70]
    cases = [
        (with_voxels((2, 2, 2), (0, 0, 1), (1, 1, 0)), {6: 2, 18: 2, 26: 1}),
        (with_voxels((2, 2, 2), (0, 1, 1), (1, 0, 1)), {6: 2, 18: 1, 26: 1}),
        (with_voxels((2, 2, 200), (0, 0, 127), (1, 1, 128)), {6: 2, 18: 2, 26: 1}),
        # Neighbours in memory, but not in space.
        (with_voxels((2, 2, 128), (0, 1, 127), (1, 0, 0)), {6: 2, 18: 2, 26: 2}),
        (((z + y + x) & 1).astype(np.uint8), {6: 14000, 18: 1, 26: 1}),
        (np.zeros((4, 3, 2), np.uint8), {6: 0, 18: 0, 26: 0}),
        (np.ones((1, 1, 1), np.uint8), {6: 1, 18: 1, 26: 1}),
    ]
    config = {"labeling": {"connectivity": connectivity}, "resources": {"slab_planes": 1}}
    results = run_all(voxspan, [volume for volume, _ in cases], config)
    counts = [result["summary/components"] for result in results]
    assert counts == [expected[connectivity] for _, expected in cases]


def test_two_legs_that_meet_on_the_last_rank_are_one(voxspan):
    volume = np.zeros((9, 1, 5), np.uint8)
    volume[:, 0, [0, 4]] = volume[8] = volume[0, 0, 2] = 1
    result = voxspan.analyse(volume, ranks=3)
    assert list(result["components/voxels"]) == [21, 1]
    assert list(result["labels"][0, 0]) == [1, 0, 2, 0, 1]


def test_a_box_far_from_the_origin_has_exact_columns(voxspan):
    volume = np.zeros((300, 280, 270), np.uint8)
    volume[41:, 21:, 11:] = 1
    result = voxspan.analyse(volume, {"output": {"labels": False}})
    # Odd, and past 2^24: float32 cannot hold it.
    assert list(result["components/voxels"]) == [259**3]
    assert [result[f"components/centroid_{axis}"][0] for axis in "zyx"] == [170, 150, 140]
    assert [result[f"components/begin_{axis}"][0] for axis in "zyx"] == [41, 21, 11]


def test_labels_take_the_narrowest_type(voxspan):
    types = {255: "uint8", 256: "uint16", 65535: "uint16", 65536: "uint32"}
    volumes = [(np.arange(2 * count) % 2).astype(np.uint8).reshape(1, 1, -1) for count in types]
    found = {int(r["labels"].max()): r["labels"].dtype.name for r in run_all(voxspan, volumes, {})}
    assert found == types


@pytest.mark.parametrize(
    ("rule", "chosen"),
    [
        (None, [-1, 1, 2, 3, 4]),
        ({"equals": [0, 3]}, [0, 3]),
        ({"min": 1, "below": 3}, [1, 2]),
        ({"above": -1, "max": 3, "not_equals": 2}, [0, 1, 3]),
    ],
)
def test_foreground_conditions_combine_and_nan_meets_none(voxspan, rule, chosen):
    values = np.float32([[[-1, 0, 1, 2, np.nan, 3, 4]]])
    labels = voxspan.analyse(values, {"foreground": rule})["labels"]
    assert list(values[labels > 0]) == chosen
