"""Which jobs a batch config stands for, where that depends on what the files hold."""

import numpy as np
import pytest


@pytest.mark.parametrize("kind", ["datasets", "time steps"])
def test_a_field_follows_the_input_from_step_to_step(voxspan, kind):
    steps = [np.full((2, 3, 4), step + 1, np.uint8) for step in range(11)]
    if kind == "datasets":
        for step, volume in enumerate(steps):
            voxspan.write_volume(volume, dataset=f"step_{step}/alpha")
            voxspan.write_volume(10 * volume, dataset=f"step_{step}/rho")
        source, field = {"dataset": "/step_*/alpha"}, {"dataset": "/step_*/rho"}
    else:
        voxspan.write_volume(np.stack(steps), dataset="alpha")
        voxspan.write_volume(10 * np.stack(steps), dataset="rho")
        source = {"dataset": "alpha", "axes": "tzyx", "select": {"t": "all"}}
        field = source | {"dataset": "rho"}
    fields = {"itself": {}, "rho": field}
    voxspan.write_config({"input": source, "fields": fields, "output": {"file": "out{index}.h5"}})
    voxspan.run()
    for step in (0, 2, 10):
        result = voxspan.read(f"out{step}.h5")
        assert result["summary/itself_mean"] == step + 1
        assert result["summary/rho_mean"] == 10 * (step + 1)


def test_a_glob_skips_the_results_of_an_earlier_run(voxspan, noise):
    voxspan.write_volume(noise((3, 4, 5)), "a.h5")
    config = {"input": {"file": None, "files": "*.h5"}, "output": {"file": "{name}_out.h5"}}
    voxspan.write_config(config)
    voxspan.run()
    voxspan.run("--overwrite")
    assert voxspan.files() == ["a.h5", "a_out.h5", "job.yaml", "overview.csv"]


def test_an_input_with_the_name_of_a_result_is_kept(voxspan, noise):
    for name in ("a.h5", "a_out.h5"):
        voxspan.write_volume(noise((3, 4, 5)), name)
    config = {"input": {"file": None, "files": "*.h5"}, "output": {"file": "{name}_out.h5"}}
    voxspan.write_config(config)
    voxspan.refuses("would overwrite the input", "a_out.h5", arguments=["--overwrite"])
