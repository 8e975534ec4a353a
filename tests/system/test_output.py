"""Results open in other programs, and hold the same values however they are stored."""

import shutil
import subprocess

import h5py
import hdf5plugin
import numpy as np
import pytest
import tifffile
from scipy import ndimage

EVERYTHING = {"mask": True, "spans": True, "voxel_lists": True}


@pytest.fixture
def volume(noise):
    """Its planes are smaller than a chunk, so slabs and ranks end within chunks."""
    return noise((23, 37, 65), 0.25)


def analyse_or_skip(voxspan, volume, config, **options):
    if config["output"].get("compression") == "zstd":
        writes = [s for s in voxspan.call("--version").stdout.splitlines() if "Writes" in s]
        if "zstd" not in writes[0]:
            pytest.skip("built without Zstandard")
    return voxspan.analyse(volume, config, **options)


@pytest.mark.parametrize(
    ("compression", "layout", "ranks", "filters"),
    [
        ("gzip", "single", 3, [h5py.h5z.FILTER_DEFLATE]),
        ("zstd", "single", 1, [hdf5plugin.ZSTD_ID]),
        ("none", "single", 1, []),
        ("gzip", "per_rank", 3, [h5py.h5z.FILTER_DEFLATE]),
        ("zstd", "per_rank", 2, [hdf5plugin.ZSTD_ID]),
        ("none", "per_rank", 1, []),
    ],
)
def test_storage_changes_no_value(voxspan, volume, compression, layout, ranks, filters):
    plain = voxspan.analyse(volume, {"output": EVERYTHING})
    np.testing.assert_array_equal(plain["labels"], ndimage.label(volume)[0])
    np.testing.assert_array_equal(plain["mask"], volume, strict=True)

    output = EVERYTHING | {"compression": compression, "layout": layout}
    config = {"output": output, "resources": {"slab_planes": 3}}
    voxspan.assert_identical(analyse_or_skip(voxspan, None, config, ranks=ranks), plain)

    parts = sorted(voxspan.folder.glob("out.h5.parts-*/rank-*.h5"))
    assert len(parts) == (ranks if layout == "per_rank" else 0)
    with voxspan.open(parts[0] if parts else "out.h5") as file:
        properties = file["labels"].id.get_create_plist()
        assert [properties.get_filter(i)[0] for i in range(properties.get_nfilters())] == filters


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("ranks", "layout", "label_type"),
    [(1, "single", "auto"), (2, "single", "uint64"), (2, "per_rank", "uint32")],
)
def test_slabs_of_whole_chunks_read_back(voxspan, noise, ranks, layout, label_type):
    """A GPU deflates these itself. The last chunk of each plane lacks some rows."""
    volume = noise((7, 601, 515), 0.28)
    config = {
        "output": {"layout": layout, "label_type": label_type},
        "resources": {"slab_planes": 2},
    }
    labels = voxspan.analyse(volume, config, ranks=ranks)["labels"]
    np.testing.assert_array_equal(labels, ndimage.label(volume)[0])


def test_columns_keep_their_order(voxspan, volume):
    voxspan.analyse(volume)
    with voxspan.open() as file:
        assert list(file["components"])[:3] == ["label", "voxels", "volume"]


@pytest.mark.parametrize("layout", ["single", "per_rank"])
def test_h5dump_reads_a_result_that_has_moved(voxspan, volume, layout):
    if not shutil.which("h5dump"):
        pytest.skip("no h5dump")
    voxspan.write_volume(volume)
    voxspan.write_config({"output": {"file": "first/50% é.h5", "layout": layout}})
    voxspan.run(ranks=2)
    (voxspan.folder / "first").rename(voxspan.folder / "second")
    dump = ["h5dump", "-d", "labels", "-b", "LE", "-o", "labels.raw", "second/50% é.h5"]
    subprocess.run(dump, cwd=voxspan.folder, check=True, capture_output=True)
    dumped = np.fromfile(voxspan.folder / "labels.raw", np.uint16)
    np.testing.assert_array_equal(dumped, ndimage.label(volume)[0].ravel())


@pytest.mark.parametrize("kind", ["blobs", "spheres", "noise"])
def test_labels_are_about_as_small_as_gzip_makes_them(voxspan, kind):
    voxspan.call("generate", kind, "in.h5", "--shape", "48,256,256")
    labels = voxspan.analyse()["labels"]
    with voxspan.open() as file, h5py.File(voxspan.folder / "peer.h5", "w") as peer:
        ours = file["labels"]
        theirs = peer.create_dataset("labels", data=labels, chunks=ours.chunks, compression=1)
        peer.flush()
        assert ours.id.get_storage_size() < 1.5 * theirs.id.get_storage_size()


@pytest.mark.parametrize(("unit", "sizes"), [("nm", [2, 0.5, 0.25]), ("furlong", None)])
def test_fiji_gets_the_voxel_size(voxspan, volume, unit, sizes):
    source = {"voxel_size": [2000, 500, 250], "unit": unit}
    voxspan.analyse(volume, {"input": source, "output": {"mask": True}})
    with voxspan.open() as file:
        for name in ("labels", "mask"):
            np.testing.assert_equal(file[name].attrs.get("element_size_um"), sizes)


def test_a_raw_mask_file_holds_the_filtered_mask(voxspan, volume):
    output = {"labels": False, "mask_file": "pores.raw", "mask_values": [255, 7]}
    config = {"output": output | {"layout": "per_rank"}, "filter": {"min_voxels": 5}}
    assert "labels" not in voxspan.analyse(volume, config, ranks=3)
    labels = ndimage.label(volume)[0]
    kept = (labels > 0) & (np.bincount(labels.ravel())[labels] >= 5)
    written = np.fromfile(voxspan.folder / "pores.raw", np.uint8)
    np.testing.assert_array_equal(written, np.where(kept, 7, 255).ravel())


@pytest.mark.parametrize(
    ("shape", "ranks"), [((23, 37, 65), 3), ((1, 5, 7), 1), ((900, 1, 3), 1), ((3, 4, 3), 1)]
)
def test_a_tiff_mask_file_is_an_imagej_stack(voxspan, noise, shape, ranks):
    volume = noise(shape)
    source = {"voxel_size": [2.5, 0.345, 3], "unit": "µm"}
    output = {"mask_file": "pores.TIF", "mask_values": [0, 255]}
    voxspan.analyse(volume, {"input": source, "output": output}, ranks=ranks)
    with tifffile.TiffFile(voxspan.folder / "pores.TIF") as stack:
        np.testing.assert_array_equal(stack.asarray().reshape(shape), 255 * volume)
        np.testing.assert_array_equal([page.asarray() for page in stack.pages], 255 * volume)
        assert {"unit": "um", "spacing": 2.5}.items() <= stack.imagej_metadata.items()
        np.testing.assert_allclose(stack.pages[0].resolution, [1 / 3, 1 / 0.345], rtol=1e-12)


def test_a_damaged_result_is_replaced(voxspan, volume):
    config = {"output": {"layout": "per_rank"}}
    first = voxspan.analyse(volume, config)
    (voxspan.folder / "out.h5").write_bytes(b"half a download")
    voxspan.assert_identical(voxspan.analyse(None, config), first)
