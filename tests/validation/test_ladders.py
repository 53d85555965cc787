"""The ladders' steps compute what they claim to, and advice leads from one to the next."""

import sys

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "validation"))
import ladders

SMALL = {"sgemm": 256, "reduction": 1 << 16, "transpose": 128, "softmax": 256, "hopper": 256}
NAMED = {ladder.name: ladder for ladder in ladders.LADDERS}


def run(cuda, ladder, step, *arguments, options=()):
    source = ROOT / f"validation/ladders/{ladder.name}.cu"
    target = f"-gencode=arch=compute{ladder.architecture[2:]},code={ladder.architecture}"
    choices = {"gpu": ladder.gpu, "arch": None, "flags": [target], "options": options}
    result = cuda.run(source, f"step={step}", *arguments, **choices)
    assert result.returncode == 0, result.stderr
    return result.kernels[0]


@pytest.mark.parametrize("name", NAMED)
def test_each_step_passes_its_own_check(cuda, name):
    steps = range(len(NAMED[name].changes) + 1)
    kernels = [run(cuda, NAMED[name], step, f"n={SMALL[name]}") for step in steps]
    assert len({(kernel["name"], kernel["threads_per_block"]) for kernel in kernels}) == len(steps)


def test_advice_names_four_in_five_large_steps_with_their_gains(cuda):
    errors = []
    for ladder in ladders.LADDERS:
        options = ["--sample", "--launch=isolated"]
        kernels = [
            run(cuda, ladder, step, f"n={ladder.size}", "check=0", options=options)
            for step in range(len(ladder.changes) + 1)
        ]
        errors += [
            ladders.error_of_advice(kernel, change, following)
            for kernel, change, following in zip(kernels, ladder.changes, kernels[1:], strict=False)
            if kernel["time_us"] > ladders.LARGE_GAIN * following["time_us"]
        ]
        last = kernels[-1]
        assert all(last["time_us"] < 1.1 * one["time_us"] for one in last["advice"]), ladder.name
        assert all(kernel["floor_us"] <= last["time_us"] for kernel in kernels[-2:])
    assert (
        sum(error is not None and abs(error) <= 0.25 for error in errors) >= 0.8 * len(errors) > 0
    )
