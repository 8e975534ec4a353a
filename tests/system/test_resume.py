"""--resume takes over the slabs that an earlier run of the same job has finished."""

import shutil
import struct
import zlib

import h5py
import pytest

CONFIG = {
    "measure": ["shape", "surface", "topology", "profiles"],
    "fields": {"grey": {"dataset": "grey"}},
    "input": {"dataset": "volume"},
    "labeling": {"connectivity": 26, "periodic": ["z", "x"]},
    "output": {"compression": "none", "label_type": "uint64"},
    "resources": {"checkpoint_after": 0, "slab_planes": 4},
}
SLABS = 6


def slab_files(voxspan):
    return sorted(voxspan.folder.glob("out.h5.checkpoint/*.slab"))


def run_out_of_disk(voxspan, *arguments):
    """Gets through pass 1, and fails to write the labels."""
    voxspan.run(*arguments, status=1, wrapper=["prlimit", f"--fsize={1 << 19}"])
    assert "out.h5" not in voxspan.files()


@pytest.fixture
def expected(voxspan, noise):
    """The result of an undisturbed run. The same job has since failed, and left its checkpoint."""
    shape = (4 * SLABS, 60, 70)
    voxspan.write_volume(noise(shape, 0.5, seed=1) * 7, dataset="grey")
    result = voxspan.analyse(noise(shape, 0.1), CONFIG)
    assert voxspan.files() == ["in.h5", "job.yaml", "out.h5"]
    (voxspan.folder / "out.h5").unlink()
    run_out_of_disk(voxspan)
    assert len(slab_files(voxspan)) == SLABS
    return result


def resume(voxspan, expected, *arguments, **options):
    """Checks the result of resuming, and returns how many slabs were taken over."""
    voxspan.run("--resume", *arguments, **options)
    result = voxspan.read()
    assert voxspan.files() == ["in.h5", "job.yaml", "out.h5"]
    # The order of summation may move the last bits of these.
    for name in [name for name in expected if name.endswith(("grey_mean", "grey_std"))]:
        assert result[name] == pytest.approx(expected[name], rel=1e-12, abs=1e-11)
        result[name] = expected[name]
    voxspan.assert_identical(result, expected)
    return result["timings/resumed_slabs"]


@pytest.mark.parametrize("ranks", [1, pytest.param(3, marks=pytest.mark.gpu)])
def test_a_partial_checkpoint_serves_other_ranks_and_resources(voxspan, expected, ranks):
    for path in slab_files(voxspan)[1::3]:
        path.unlink()
    resources = ["--set", "resources={slab_planes: 7, memory: 1 GiB}"]
    assert resume(voxspan, expected, *resources, ranks=ranks) == SLABS - 2


def test_a_killed_job_resumes(voxspan, noise):
    with h5py.File(voxspan.write_uniform((1024, 512, 512), value=0), "a") as file:
        file["volume"][:40, :50, :50] = noise((40, 50, 50))
    resources = {"checkpoint_after": 0, "slab_planes": 1}
    voxspan.write_config({"output": {"labels": False}, "resources": resources})
    process = voxspan.start("run", "job.yaml")
    voxspan.wait_until(lambda: len(slab_files(voxspan)) >= 20, process)
    process.kill()
    voxspan.finish(process, status=-9)
    voxspan.run("--resume", "--set", "resources={}", ranks=2)
    resumed = voxspan.read()
    assert resumed["timings/resumed_slabs"] >= 20
    assert voxspan.files() == ["in.h5", "job.yaml", "out.h5"]
    voxspan.assert_identical(resumed, voxspan.analyse(None, {"output": {"labels": False}}))


def test_damaged_slabs_are_computed_again(voxspan, expected):
    cut, flipped, empty = slab_files(voxspan)[:3]
    cut.write_bytes(cut.read_bytes()[:-8])
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2] ^= 1
    flipped.write_bytes(content)
    empty.write_bytes(b"")
    resume(voxspan, expected)


def test_a_job_may_move_with_its_files(voxspan, expected, tmp_path_factory):
    moved = tmp_path_factory.mktemp("moved") / "job"
    voxspan.folder = shutil.copytree(voxspan.folder, moved)
    assert resume(voxspan, expected) == SLABS


def test_a_job_that_filled_the_disk_resumes_with_a_smaller_result(voxspan, expected):
    assert resume(voxspan, expected, "--set", "output.compression=gzip") == SLABS
    voxspan.refuses("cannot resume", "`output`", arguments=["--resume"])


def test_a_changed_analysis_is_refused(voxspan, expected):
    changed = ["--set", "labeling.connectivity=6"]
    voxspan.refuses("cannot resume", "analysis", arguments=["--resume", *changed], ranks=2)
    assert "starting afresh" in voxspan.run(*changed).stderr
    assert voxspan.read()["summary/components"] > expected["summary/components"]
    assert voxspan.files() == ["in.h5", "job.yaml", "out.h5"]


def test_a_changed_input_is_refused(voxspan, expected):
    with h5py.File(voxspan.folder / "in.h5", "a") as file:
        file["grey"][0, 0, 0] += 1
    voxspan.refuses("cannot resume", "input", arguments=["--resume"])


def test_the_checkpoint_of_a_later_release_is_refused_and_kept(voxspan, expected):
    path = voxspan.folder / "out.h5.checkpoint/job"
    magic, content = path.read_bytes()[:8], path.read_bytes()[16:]
    path.write_bytes(magic + struct.pack("<II", 99, zlib.crc32(content, 99)) + content)
    voxspan.refuses("later release", arguments=["--resume"])


def test_resume_starts_a_new_job_and_skips_a_finished_one(voxspan, noise):
    voxspan.write_volume(noise((4, 4, 4)))
    voxspan.write_config()
    assert "Components" in voxspan.run("--resume").stdout
    before = (voxspan.folder / "out.h5").read_bytes()
    assert "Skipped" in voxspan.run("--resume").stdout
    voxspan.refuses("cannot resume", arguments=["--resume", "--set", "filter.largest=1"])
    assert (voxspan.folder / "out.h5").read_bytes() == before
