#!/usr/bin/env python3
"""Prints the tables of docs/power.md: power and sustained clocks, on what was not fitted."""

import argparse
import csv
import json
import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import markdown_table
from validating.cases import VALIDATION, published
from validating.runner import Runner

from toolchain import output_of

ROOFLINE = VALIDATION / "calibration/sustained_roofline.cu"
# The L40's figures are the mean of two cards, which level off at about 305 W and 355 W.
CARDS = {
    "A100-SXM4-40GB": ("A100", []),
    "A40": ("A40", []),
    "L40": ("L40", ["--set=power.limit=330W"]),
    "GH200": ("GH200", []),
}


def powers_in(table: Path) -> list[dict[str, str]]:
    with table.open() as file:
        return [row for row in csv.DictReader(file) if row["metric"] == "power"]


def applications(measurements: Path, runner: Runner) -> None:
    """The V100's kernels that the suite has an equivalent of, each at five set clocks."""
    runs = {case.kernel: case.run for case in published() if case.run.clock_mhz == "1380"}
    errors = defaultdict(list)
    for row in powers_in(measurements / "power_dvfs_apps.csv"):
        name = row["kernel"].partition("/")[0]
        if row["gpu"] == "V100" and name in runs:
            run = replace(runs[name], clock_mhz=row["sm_clock_mhz"])
            errors[name].append(
                runner.kernels(run, "sass")[-1]["power_w"] / float(row["value"]) - 1
            )
    markdown_table.heading("V100", "Cases", "Mean", "Median", "Worst", "Bias")
    errors["**All**"] = [error for own in errors.values() for error in own]
    for name, own in errors.items():
        markdown_table.row(name, str(len(own)), *markdown_table.error_cells(own))


def rooflines(measurements: Path, runner: Runner) -> None:
    rows = powers_in(measurements / "power_roofline.csv")
    markdown_table.heading("Card", "Cases", "Power, mean", "worst", "Clock, mean", "worst")
    for card, (gpu, options) in CARDS.items():
        measured = {row["parameters"].split()[0]: row for row in rows if row["gpu"] == card}
        power, clock = [], []
        command = ["run", f"--config={gpu}", "--sample", "--json=-", *options]
        report = output_of(runner.ppt, *command, "--", ROOFLINE)
        for kernel in json.loads(report)["kernels"]:
            steps = re.sub(r"\D", "", kernel["demangled_name"].partition("(")[0])
            if row := measured.get(f"fma_steps={steps}"):
                power.append(kernel["power_w"] / float(row["value"]) - 1)
                clock.append(kernel["clock_mhz"] / float(row["sm_clock_mhz"]) - 1)
        cells = [markdown_table.error_cells(errors)[0:3:2] for errors in (power, clock)]
        markdown_table.row(card, str(len(power)), *cells[0], *cells[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", type=Path, help="the folder with the tables of power")
    parser.add_argument("--ppt", type=Path, default=VALIDATION.parent / "build/bin/ppt")
    parser.add_argument("--work", type=Path, help="a folder that keeps the compiled programs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        runner = Runner(options.ppt.resolve(), work.resolve())
        rooflines(options.measurements, runner)
        applications(options.measurements, runner)


if __name__ == "__main__":
    main()
