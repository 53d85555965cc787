"""Prints the error on this project's times of PyTorch and Triton, as docs/frameworks.md gives it.

frameworks/timed.py runs under `ppt run --sample`, in a Python with the versions that were measured.
"""

import argparse
import csv
import math
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import markdown_table
from measuring import frameworks
from measuring.microbenchmarks import rows_of
from measuring.table import Row

HERE = Path(__file__).parent
MEASURED = HERE / "measured/H100/frameworks.csv"


@dataclass(frozen=True)
class Case:
    kernel: str
    parameters: str
    metric: str
    measured_us: float
    predicted_us: float

    @property
    def group(self) -> str:
        name = self.kernel.partition("/")[0]
        return name if self.metric == "graph" else f"{name}, {self.metric}"

    @property
    def error(self) -> float:
        return self.predicted_us / self.measured_us - 1


def predict(program: Path, python: Path, groups: list[str]) -> list[Row]:
    command = [str(program), "run", "--config=H100", "--sample", "--no-advice", "--"]
    command += [str(python), str(frameworks.PROGRAM), "--samples=1"]
    command += [f"--group={group}" for group in groups]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"{frameworks.PROGRAM.name} ended with status {result.returncode} under ppt")
    return rows_of(result.stdout)


def paired(measured: Iterable[Row], predicted: Iterable[Row]) -> list[Case]:
    """Warns of other versions than the card's, and of cases that one side lacks."""
    values = {(row["kernel"], row["parameters"], row["metric"]): row["value"] for row in measured}
    cases = []
    for row in predicted:
        key = row["kernel"], row["parameters"], row["metric"]
        if key not in values:
            print(f"not measured: {' '.join(key)}", file=sys.stderr)
        elif row["metric"] == "version":
            # cuDNN's version under ppt is the stand-in's.
            if row["kernel"] != "cudnn" and row["value"] != values[key]:
                print(f"{row['kernel']} is {row['value']}, not {values[key]}", file=sys.stderr)
        elif math.isnan(float(row["value"])):
            print(f"not predicted: {' '.join(key)}", file=sys.stderr)
        else:
            cases.append(Case(*key, float(values[key]), float(row["value"])))
    return cases


def summarise(cases: list[Case]) -> None:
    markdown_table.heading("Group", "Cases", "Mean", "Median", "Worst", "Bias")
    errors: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        errors[case.group].append(case.error)
    errors["**All in graphs**"] = [case.error for case in cases if case.metric == "graph"]
    for group, own in errors.items():
        markdown_table.row(group, str(len(own)), *markdown_table.error_cells(own))


def summarise_tuning(cases: list[Case]) -> None:
    """What the configuration with the best prediction costs on the card."""
    contests: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for case in cases:
        if case.kernel == "triton_matmul/matmul":
            contests[case.parameters.partition(" tile=")[0], case.metric].append(case)
    if not contests:
        return
    markdown_table.heading("Product", "Timed by", "Choice", "Rank", "Its loss", "Median loss")
    for (product, metric), own in contests.items():
        chosen = min(own, key=lambda case: case.predicted_us)
        times = sorted(case.measured_us for case in own)
        losses = (time / times[0] - 1 for time in (chosen.measured_us, statistics.median(times)))
        markdown_table.row(
            product,
            metric,
            chosen.parameters.removeprefix(product).strip(),
            f"{times.index(chosen.measured_us) + 1} of {len(own)}",
            *(f"{loss:.0%}" for loss in losses),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="one that has torch and triton")
    parser.add_argument("--program", type=Path, default=HERE.parent / "build/bin/ppt")
    parser.add_argument("--group", action="append", default=[], help="only this one")
    parser.add_argument("--cases", action="store_true", help="list each case too")
    options = parser.parse_args()
    measured = csv.DictReader(MEASURED.read_text().splitlines())
    cases = paired(measured, predict(options.program, options.python, options.group))
    if not cases:
        sys.exit("no case was both measured and predicted")
    summarise(cases)
    summarise_tuning(cases)
    if options.cases:
        markdown_table.heading("Kernel", "Parameters", "Timed by", "Measured (us)", "Error")
        for case in cases:
            figures = f"{case.measured_us:g}", f"{case.error:+.0%}"
            markdown_table.row(case.kernel, case.parameters, case.metric, *figures)


if __name__ == "__main__":
    main()
