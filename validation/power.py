#!/usr/bin/env python3
"""Prints the tables of docs/power.md: power and sustained clocks against measured ones."""

import argparse
import csv
import json
import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import markdown_table
from measuring.microbenchmarks import FOLDER, figures_in
from validating.cases import MEASURED, VALIDATION, published, rows
from validating.runner import Runner

from toolchain import build_as_measured, output_of

ROOFLINE = VALIDATION / "calibration/sustained_roofline.cu"
# The L40's figures are the mean of two cards, which level off at about 305 W and 355 W.
CARDS = {
    "A100-SXM4-40GB": ("A100", []),
    "A40": ("A40", []),
    "L40": ("L40", ["--set=power.limit=330W"]),
    "GH200": ("GH200", []),
}
MIXTURES = {"l2_and_fp32", "dram_and_fp32", "copy", "gemm"}
BRIEF_SHORTER = 100  # power.cu's kLonger


def powers_in(table: Path) -> list[dict[str, str]]:
    return [row for row in rows(table) if row["metric"] == "power"]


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
    powers = powers_in(measurements / "power_roofline.csv")
    markdown_table.heading("Card", "Cases", "Power, mean", "worst", "Clock, mean", "worst")
    for card, (gpu, options) in CARDS.items():
        measured = {row["parameters"].split()[0]: row for row in powers if row["gpu"] == card}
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


def predicted_loads(
    name: str, runner: Runner, options: list[str]
) -> dict[tuple[str, str], dict[str, Any]]:
    """The prediction of each load that a micro-benchmark announces, by its name and parameters."""
    source, program, report = FOLDER / f"{name}.cu", runner.work / name, runner.work / "loads.json"
    build_as_measured(source, "sm_90", program)
    command = ["run", "--config=H100", "--sample", "--no-advice", f"--json={report}", *options]
    announced = output_of(runner.ppt, *command, "--", program, "brief")
    kernels = json.loads(report.read_text())["kernels"]
    launches = [
        (kernel, parameters)
        for kernel, parameters, count in csv.reader(announced.splitlines())
        for _ in range(int(count))
    ]
    loads = [kernel for kernel in kernels if "fill_randomly" not in kernel["name"]]
    return dict(zip(launches, loads, strict=True))  # A load's last launch is the one that stays.


def group_of(kernel: str, parameters: str) -> str:
    if "data=zeros" in parameters:
        return "Zeros"
    return "Mixtures and products" if kernel in MIXTURES else "One unit"


def h100_loads(runner: Runner, options: list[str]) -> None:
    measured = figures_in(rows(MEASURED / "power.csv"))
    titles = ["Watts", "Predicted", "Error", "MHz", "Predicted", "Time's error"]
    markdown_table.heading("Load", "Parameters", *titles)
    errors = defaultdict(list)
    for name in ("power", "gemm_power"):
        for load, kernel in predicted_loads(name, runner, options).items():
            watts, clock_mhz = measured[*load, "power"], measured[*load, "clock"]
            error = kernel["power_w"] / watts - 1
            errors[group_of(*load)].append(error)
            cells = [f"{watts:.0f}", f"{kernel['power_w']:.0f}", f"{error:+.0%}"]
            cells += [f"{clock_mhz:.0f}", f"{kernel['clock_mhz']:.0f}"]
            time_us = kernel["time_us"] * (BRIEF_SHORTER if name == "power" else 1)
            markdown_table.row(*load, *cells, f"{time_us / measured[*load, 'period'] - 1:+.0%}")
    markdown_table.heading("H100", "Cases", "Mean", "Median", "Worst", "Bias")
    for group, own in errors.items():
        markdown_table.row(group, str(len(own)), *markdown_table.error_cells(own))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "measurements", type=Path, nargs="?", help="the folder with other cards' tables of power"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="changes the H100"
    )
    parser.add_argument("--ppt", type=Path, default=VALIDATION.parent / "build/bin/ppt")
    parser.add_argument("--work", type=Path, help="a folder that keeps the compiled programs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        runner = Runner(options.ppt.resolve(), work.resolve())
        h100_loads(runner, [f"--set={assignment}" for assignment in options.set])
        if options.measurements:
            rooflines(options.measurements, runner)
            applications(options.measurements, runner)


if __name__ == "__main__":
    main()
