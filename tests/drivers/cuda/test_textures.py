"""Arrays, textures and surfaces: their results, their traffic and their time."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "textures.cu"
# Hopper names a texture's handle in another way than the GPUs before it.
BUILD = {
    "arch": None,
    "flags": [
        "-lcuda",
        "-gencode=arch=compute_80,code=[sm_80,compute_80]",
        "-gencode=arch=compute_90,code=sm_90",
    ],
}
each_isa = pytest.mark.parametrize("isa", ["sass", "ptx"])


def run(cuda, case, **choices):
    result = cuda.run(SOURCE, case, **BUILD, **choices)
    assert result.stdout == "done\n", result.stderr
    assert "not modelled" not in result.stderr
    return result


@pytest.mark.parametrize(
    ("gpu", "isa"), [("A100", "sass"), ("H100", "sass"), ("RTX5090", "sass"), ("A100", "ptx")]
)
def test_fetches_give_what_the_programming_guide_defines(cuda, gpu, isa):
    assert run(cuda, "instructions", gpu=gpu, isa=isa).returncode == 0


@pytest.mark.parametrize("case", ["copies", "freed_twice", "refusals", "driver"])
def test_the_calls(cuda, case):
    run(cuda, case)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("destroyed", "or one that was destroyed"),
        ("outside", "byte 0 of row 3 of slice 0 of a surface, which has 16 B x 3 x 1"),
    ],
)
def test_a_fault_says_what_was_wrong(cuda, case, reason):
    assert reason in run(cuda, case).stderr


@each_isa
def test_neighbours_in_an_array_share_sectors_in_a_run_and_in_its_trace(cuda, ppt, isa):
    # A sector has four floats of each of two rows. A column of 32 takes 16 in an array and 32 in
    # pitched memory. Filtering widens 8 x 4 texels to 9 x 5, in 3 x 3 sectors. Lanes that are far
    # apart, each at the corner of a sector, take four each. The store covers 2 x 2.
    expected = [(16, 0), (32, 0), (9, 0), (128, 0), (0, 4)]
    folder = cuda.trace(SOURCE, "traffic", **BUILD, isa=isa)
    for kernels in run(cuda, "traffic", isa=isa).kernels, ppt.kernels(folder, gpu="A100"):
        memories = [kernel["memory"] for kernel in kernels]
        assert [(one["read_sectors"], one["write_sectors"]) for one in memories] == expected


@each_isa
def test_an_sm_fetches_for_four_lanes_a_cycle_and_filters_a_volume_in_two_passes(cuda, isa):
    point, linear = run(cuda, "rate", isa=isa, options=["--set", "sms=1"]).kernels
    cycles = 4 * 1024 * 64 / 4
    assert point["cycles"] == pytest.approx(cycles, rel=0.1)
    assert linear["cycles"] == pytest.approx(2 * cycles, rel=0.1)


def test_sampling_runs_a_launch_again_once_the_texels_that_steer_it_have_changed(cuda):
    run(cuda, "repeats", options=["--sample"])
