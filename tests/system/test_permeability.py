"""`permeability` against a direct solution of the equations of docs/flow.md, face by face."""

import itertools
import re
from collections import defaultdict

import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu

STEPS = np.eye(3, dtype=int)


def exact(fluid, size, axis, periodic="", sides="mirror", surface="voxels"):
    """The velocities at the voxels' centres. A face is named by its axis and the voxel above it."""
    wraps, shape = np.array([name in periodic for name in "zyx"]), np.array(fluid.shape)

    def wrapped(at):
        return tuple(np.where(wraps, np.mod(at, shape), at))

    def is_fluid(at):
        at = np.array(wrapped(at))
        return bool((at >= 0).all() and (at < shape).all() and fluid[tuple(at)])

    def is_end(a, at):
        return a == axis and not wraps[a] and at[a] in (0, shape[a])

    def halves(a, at):
        return (is_fluid(at) + is_fluid(at - STEPS[a])) * (2 if is_end(a, at) else 1)

    places = map(np.array, np.ndindex(*shape + ~wraps))
    faces = [(a, at) for at, a in itertools.product(places, range(3)) if halves(a, at) == 2]
    row = {(a, tuple(at)): i for i, (a, at) in enumerate(faces)}
    pressure = {tuple(at): len(row) + i for i, at in enumerate(np.argwhere(fluid))}
    matrix, force = defaultdict(float), np.zeros(len(row) + len(pressure))
    for i, (a, at) in enumerate(faces):
        share = 0.5 if is_end(a, at) else 1
        force[i] = share * (a == axis)
        for voxel, sign in (at, 1), (at - STEPS[a], -1):
            if (j := pressure.get(wrapped(voxel))) is not None:
                matrix[i, j] = matrix[j, i] = sign / size[a]
        for b, step in itertools.product(range(3), (-1, 1)):
            other = at + step * STEPS[b]
            is_beyond = not wraps[b] and not 0 <= other[b] < shape[b] + (b == a)
            slides = b == a if b == axis else sides == "mirror" or shape[b] == 1
            if is_beyond and slides:
                continue
            weight = (1 if b == a else share) / size[b] ** 2
            is_near = b != a and halves(a, other) < (1 if surface == "smooth" else 2)
            matrix[i, i] += weight * (1 + is_near)
            if (j := row.get((a, wrapped(other)))) is not None:
                matrix[i, j] -= weight
    for j in pressure.values():
        matrix[j, j] = -1e-14  # Holds the pressure of a closed pore.
    found = splu(sparse.csc_array((list(matrix.values()), np.transpose(list(matrix))))).solve(force)
    velocity = np.zeros((3, *shape))
    for (a, at), speed in zip(faces, found, strict=False):
        for voxel in filter(is_fluid, (at, at - STEPS[a])):
            velocity[a][wrapped(voxel)] += speed / 2
    return velocity


def pores(shape, seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), 1, mode="wrap")
    return field > np.quantile(field, 0.35)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("shape", "size", "axis", "periodic", "how", "ranks"),
    [
        ((9, 7, 8), (1, 1, 1), 0, "", {}, 3),
        ((3, 4, 64), (2, 1, 0.5), 2, "", {"sides": "walls"}, 1),
        ((8, 7, 6), (1, 1.5, 1), 1, "zx", {"surface": "smooth"}, 2),
        ((8, 6, 7), (1, 1, 1), 0, "zyx", {}, 3),
        ((1, 20, 18), (3, 1, 1), 2, "x", {"sides": "walls", "surface": "smooth"}, 2),
    ],
)
def test_the_flow_is_that_of_the_equations(voxspan, shape, size, axis, periodic, how, ranks):
    fluid, name = pores(shape, 3), "zyx"[axis]
    np.moveaxis(fluid, axis, 0)[:, 0, 1] = True
    config = {
        "input": {"voxel_size": list(size)},
        "labeling": {"periodic": list(periodic) or False},
        "permeability": {"axes": [name], "tolerance": 3e-5} | how,
        "output": {"velocity": True},
        "resources": {"slab_planes": 2},
    }
    result = voxspan.analyse(fluid, config, ranks=ranks)
    wanted = exact(fluid, size, axis, periodic, **how)
    assert wanted[axis].mean() > 1e-3
    assert result[f"summary/permeability_{name}"] == pytest.approx(wanted[axis].mean(), rel=1e-8)
    found = [result[f"velocity_{name}/{along}"] for along in "zyx"]
    np.testing.assert_allclose(found, wanted, atol=1e-3 * wanted.max())


@pytest.mark.gpu
def test_holes_between_wide_pores_do_not_end_a_solve_early(voxspan):
    """The duct beside them converges first, and would hide their slow pressures."""
    fluid = np.ones((48, 24, 28), bool)
    fluid[5::9, :, :24] = fluid[:, :, 24] = fluid[:, 3:, 25:] = False
    for plane, (y, x) in enumerate(np.random.default_rng(2).integers(0, 22, (5, 2))):
        fluid[5 + 9 * plane, y : y + 2, x : x + 2] = True

    def solve(tolerance):
        rule = {"axes": ["z"], "sides": "walls", "tolerance": tolerance}
        return voxspan.analyse(fluid, {"permeability": rule})["summary/permeability_z"]

    assert solve(0.03) == pytest.approx(solve(1e-7), rel=0.03)


@pytest.mark.gpu
@pytest.mark.parametrize("ranks", [1, 4])
def test_a_mask_is_a_wall_and_its_box_has_the_ends(voxspan, ranks):
    fluid = pores((12, 8, 9), 5)
    box = np.s_[2:6, 1:7, 2:8]  # On 4 ranks the outlet is a rank's last plane.
    sample = np.zeros(fluid.shape, bool)
    sample[box] = True
    voxspan.write_volume(sample, "sample.h5")
    config = {"input": {"mask": "sample.h5"}, "permeability": True}
    result = voxspan.analyse(fluid, config, ranks=ranks)
    for axis, name in enumerate("zyx"):
        wanted = exact(fluid[box], (1, 1, 1), axis, sides="walls")[axis].mean()
        assert result[f"summary/permeability_{name}"] == pytest.approx(wanted, rel=1e-3)
        assert result[f"summary/permeability_error_{name}"] <= 1e-3


def test_a_slit_no_path_and_no_wall(voxspan):
    slit = np.pad(np.ones((5, 4, 3), np.uint8), ((0, 0), (1, 1), (0, 0)))
    voxspan.write_volume(slit)
    output = {"velocity": True, "report": True}
    voxspan.write_config(
        {"input": {"voxel_size": 2, "unit": "um"}, "permeability": True, "output": output}
    )
    assert "or 4053 mD" in voxspan.run().stdout
    result = voxspan.read()
    assert result["summary/permeability_z"] == pytest.approx(4, rel=1e-6)
    assert result["summary/permeability_y"] == 0 and not result["velocity_y/y"].any()
    assert "Speed of the flow along x" in (voxspan.folder / "out.html").read_text()
    assert (
        voxspan.analyse(slit[:, 1:-1], {"permeability": True})["summary/permeability_y"] == np.inf
    )


@pytest.mark.parametrize(
    ("config", "word"),
    [
        ({"permeability": {"tolerance": 0}}, "tolerance"),
        ({"permeability": {"sides": "open"}}, "mirror"),
        ({"output": {"velocity": True}}, "velocity"),
    ],
)
def test_a_wrong_job_is_refused(voxspan, config, word):
    voxspan.write_volume(pores((5, 5, 5), 3))
    voxspan.write_config(config)
    voxspan.refuses("permeability", word)


@pytest.mark.usefixtures("plain_cpu_build")
def test_a_solve_that_does_not_fit_names_a_budget_that_holds(voxspan):
    voxspan.write_uniform((80, 80, 80))
    rule = {"axes": ["z"], "sides": "walls", "tolerance": 0.5}
    voxspan.write_config({"permeability": rule, "resources": {"memory": "128 MiB"}})
    message = voxspan.refuses("permeability", "ranks")
    budget = float(re.search(r"needs about ([\d.]+) MiB", message)[1])
    voxspan.run("--set", f"resources.memory={budget} MiB")
    assert voxspan.read()["timings/peak_memory_bytes"] <= budget * 2**20
