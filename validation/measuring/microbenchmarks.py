"""Turns the programs in microbenchmarks/ into rows."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from measuring import nsight, table, tracer
from measuring.table import Row
from measuring.toolkit import MeasureError, Toolkit

FOLDER = Path(__file__).resolve().parent.parent / "microbenchmarks"
REPORT_COLUMNS = ["sm_clock_mhz", "kernel", "parameters", "metric", "value", "unit"]
TIME_COLUMNS = ["sm_clock_mhz", "cycles", "active_cycles_max", "duration_us", "warp_instructions"]
TRAFFIC_COLUMNS = [
    *("sm_clock_mhz", "duration_us", "read_sectors", "write_sectors", "l1_read_hit_sectors"),
    *("l2_read_sectors", "l2_write_sectors", "l2_read_hit_sectors", "l2_all_read_sectors"),
    *("l2_all_write_sectors", "dram_read_sectors", "dram_write_sectors"),
]

Figures = dict[tuple[str, str, str], float]


def rows_of(output: str) -> list[Row]:
    """What a program that times itself has reported."""
    lines = output.splitlines()
    return [dict(zip(REPORT_COLUMNS, fields, strict=True)) for fields in csv.reader(lines)]


def figures_in(rows: Iterable[Row]) -> Figures:
    """The numbers among such rows, by kernel, parameters and metric."""
    return {
        (row["kernel"], row["parameters"], row["metric"]): float(row["value"])
        for row in rows
        if "value" in row and row["metric"] != "version"
    }


def by_case(output: str, samples: Sequence[nsight.Sample]) -> list[Row]:
    """Matches a profiler's samples to the cases that the program announced, in order."""
    rows = []
    first = 0
    for kernel, parameters, launches in csv.reader(output.splitlines()):
        own = samples[first : first + int(launches)]
        rows.append({"kernel": kernel, "parameters": parameters, **table.medians(own)})
        first += int(launches)
    if first != len(samples):
        raise MeasureError(f"the program made {first} launches, but {len(samples)} were measured")
    return rows


def self_timed(toolkit: Toolkit, sources: Sequence[Path]) -> Iterator[Row]:
    for source in sources:
        output = ""
        with toolkit.attempt(source.name):
            output = toolkit.run([toolkit.build(source)])
        yield from rows_of(output)


def traffic(toolkit: Toolkit, sources: Sequence[Path]) -> list[Row]:
    return by_case(*nsight.profile(toolkit, [toolkit.build(sources[0])], TRAFFIC_COLUMNS))


def cold_start(toolkit: Toolkit, sources: Sequence[Path]) -> list[Row]:
    """Each case three ways: profiled with empty caches, profiled with warm ones, and traced."""
    program = toolkit.build(sources[0])
    cold = by_case(*nsight.profile(toolkit, [program, "9"], TIME_COLUMNS))
    warm = by_case(*nsight.profile(toolkit, [program, "9"], TIME_COLUMNS, flush_caches=False))
    for row, warm_row in zip(cold, warm, strict=True):
        for column in ("cycles", "active_cycles_max", "duration_us"):
            row[f"warm_{column}"] = warm_row[column]
    with toolkit.attempt("tracing cold_start"):
        traced = by_case(*tracer.trace(toolkit, [program, "101"]))
        for row, traced_row in zip(cold, traced, strict=True):
            row.update(traced_row)
    return cold
