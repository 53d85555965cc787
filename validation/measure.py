#!/usr/bin/env python3
"""Measure a real GPU and write one CSV file per part. See docs/measuring.md."""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measuring import frameworks, microbenchmarks, profiled, table, workloads
from measuring.toolkit import MeasureError, Toolkit, find_card
from validating.ladders import LADDERS

Measure = Callable[[Toolkit, Sequence[Path]], Iterable[table.Row]]


@dataclass(frozen=True)
class Part:
    sources: Sequence[Path]
    measure: Measure


def micro(*names: str, measure: Measure = microbenchmarks.self_timed) -> Part:
    return Part([microbenchmarks.FOLDER / f"{name}.cu" for name in names], measure)


PARTS = {
    "device": micro("device"),
    "units": micro("units", "tensor", "control"),
    "latency": micro("latency"),
    "sm_bandwidth": micro("sm_bandwidth"),
    "bandwidth": micro("bandwidth"),
    "in_flight": micro("in_flight"),
    "shared_reads": micro("shared_reads"),
    "atomics": micro("atomics"),
    "launch": micro("launch"),
    "cold_start": micro("cold_start", measure=microbenchmarks.cold_start),
    "traffic": micro("traffic", measure=microbenchmarks.traffic),
    "workloads": Part(
        [workloads.FOLDER / f"{name}.cu" for name in workloads.CASES], workloads.measure
    ),
    "pipelines": Part(
        [workloads.FOLDER / f"pipelines/{name}.cu" for name in workloads.PIPELINE_CASES],
        workloads.measure,
    ),
    "ladders": Part([ladder.source for ladder in LADDERS], profiled.ladders),
    "suite": Part(profiled.suite_sources(), profiled.suite),
    "convolution": Part([], profiled.convolutions),
    "hopper": micro("hopper/group_products", "hopper/bulk_copies", "hopper/clusters"),
    "small_caches": micro("constants", "instruction_cache", "tlb"),
    "contention": micro("dram_banks", "partial_stores", "retries"),
    "streams": micro("submission", "transfers", "overlap"),
    "migration": micro("migration"),
    # Last, because they heat the card.
    "frameworks": Part([], frameworks.measure),
    "gemm": micro("gemm"),
    "power": micro("power", "gemm_power"),
}


def build_ahead(toolkit: Toolkit, parts: Iterable[Part]) -> None:
    """Builds in parallel, and before any timing. A failure shows when its part builds again."""

    def build(source: Path) -> None:
        with contextlib.suppress(MeasureError):
            toolkit.build(source)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build, [source for part in parts for source in part.sources]))


def measure_part(toolkit: Toolkit, name: str, out: Path) -> None:
    """Writes the rows that were measured, also after a failure or an interrupt."""
    start = time.monotonic()
    part = PARTS[name]
    path = out / f"{name}.csv"
    rows: list[table.Row] = []
    try:
        for row in part.measure(toolkit, part.sources):
            rows.append(row)
    finally:
        if rows:
            table.write(path, toolkit.card, rows)
            print(f"{path}: {len(rows)} rows in {time.monotonic() - start:.0f} s", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the CSV files")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=list(PARTS),
        default=list(PARTS),
        metavar="PART",
        help=f"some of: {', '.join(PARTS)}",
    )
    parser.add_argument("--device", type=int, default=0, metavar="N", help="nvidia-smi's index")
    parser.add_argument(
        "--programs", type=Path, metavar="DIR", help="keeps programs, and never builds one again"
    )
    parser.add_argument("--build-only", action="store_true", help="only fills --programs")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            toolkit = Toolkit(
                find_card(arguments.device), (arguments.programs or Path(scratch)).resolve()
            )
            toolkit.folder.mkdir(parents=True, exist_ok=True)
            arguments.out.mkdir(parents=True, exist_ok=True)
        except (MeasureError, OSError) as error:
            print(f"measure.py: {error}", file=sys.stderr)
            return 1
        build_ahead(toolkit, [PARTS[name] for name in arguments.only])
        for name in [] if arguments.build_only else arguments.only:
            with toolkit.attempt(name):
                measure_part(toolkit, name, arguments.out)
    return 1 if toolkit.failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("measure.py: interrupted")
