"""PyTorch's times under ppt, against those that were measured on the H100."""

import csv
import statistics
from pathlib import Path

VALIDATION = Path(__file__).parents[2] / "validation"


def test_calls_of_libraries_in_a_graph_take_about_the_cards_time(python):
    with (VALIDATION / "measured/H100/frameworks.csv").open() as file:
        measured = {
            (row["kernel"], row["parameters"]): row["value"] for row in csv.DictReader(file)
        }
    groups = {"linear_fp8": 6, "convolution_1x1": 24}
    arguments = ["--samples=1", *(f"--group={group}" for group in groups)]
    program = VALIDATION / "frameworks/timed.py"
    result = python(program, *arguments, gpu="H100", options=["--sample"])
    for group, count in groups.items():
        errors = [
            abs(float(time_us) / float(measured[kernel, parameters]) - 1)
            for _, kernel, parameters, _, time_us, _ in csv.reader(result.stdout.splitlines())
            if kernel.startswith(f"{group}/")
        ]
        assert len(errors) == count
        assert statistics.mean(errors) < 0.25
