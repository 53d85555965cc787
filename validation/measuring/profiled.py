"""Profiles single launches of the ladders and of the validation suite's kernels."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from validating.cases import SHAPE, SUITE, convolution_program, rows, shape_in
from validating.ladders import LADDERS

from measuring import nsight, table
from measuring.table import Row
from measuring.toolkit import Command, Toolkit
from measuring.workloads import printed_values

COLUMNS = [
    *("sm_clock_mhz", "cycles", "duration_us", "registers", "warp_instructions"),
    *("l2_read_sectors", "dram_read_sectors", "dram_write_sectors"),
]
SHAPES_IN_A_PROGRAM = 6


def launches_of(toolkit: Toolkit, command: Command) -> tuple[str, list[Row]]:
    """What the program prints, and each launch's figures."""
    output, samples = nsight.profile(toolkit, command, COLUMNS)
    return output, [table.medians([sample]) for sample in samples]


def ladders(toolkit: Toolkit, _sources: Sequence[Path]) -> Iterator[Row]:
    for ladder in LADDERS:
        for step in range(len(ladder.changes) + 1):
            words = [f"step={step}", f"n={ladder.size}"]
            with toolkit.attempt(f"{ladder.name} step {step}"):
                output, (launch,) = launches_of(toolkit, [toolkit.build(ladder.source), *words])
                printed = printed_values(output)
                yield {"ladder": ladder.name, "parameters": " ".join(words), **printed, **launch}


def suite_sources() -> list[Path]:
    return sorted({SUITE / f"{row['program']}.cu" for row in rows(SUITE / "times.csv")})


def suite(toolkit: Toolkit, _sources: Sequence[Path]) -> Iterator[Row]:
    """Each kernel at the largest size that others have measured."""
    by_size = sorted(rows(SUITE / "times.csv"), key=lambda row: int(row["n"]))
    largest = {(row["program"], row["kernel"]): row["n"] for row in by_size}
    for (program, kernel), n in sorted(largest.items()):
        with toolkit.attempt(kernel):
            command: Command = [toolkit.build(SUITE / f"{program}.cu"), kernel, n, "1"]
            _, (launch,) = launches_of(toolkit, command)
            yield {"program": program, "kernel": kernel, "n": n, **launch}


def convolutions(toolkit: Toolkit, _sources: Sequence[Path]) -> Iterator[Row]:
    """Every second of the shapes that others have measured, if it can launch."""
    shapes = list(dict.fromkeys(map(shape_in, rows(SUITE / "convolution.csv"))))[::2]
    sources = []
    for first in range(0, len(shapes), SHAPES_IN_A_PROGRAM):
        sources.append(toolkit.folder / f"convolution{first}.cu")
        sources[-1].write_text(convolution_program(shapes[first : first + SHAPES_IN_A_PROGRAM]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        programs = list(pool.map(toolkit.build, sources))
    for program in programs:
        with toolkit.attempt(program.name):
            output, launches = launches_of(toolkit, [program])
            for shape, launch in zip(output.split(), launches, strict=True):
                yield {**dict(zip(SHAPE, shape.split(","), strict=True)), **launch}
