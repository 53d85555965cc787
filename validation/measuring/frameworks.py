"""Times PyTorch and Triton, in the Python that runs this script."""

import csv
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measuring.microbenchmarks import REPORT_COLUMNS
from measuring.table import Row
from measuring.toolkit import MeasureError, Toolkit

PROGRAM = Path(__file__).resolve().parent.parent / "frameworks/timed.py"


def rows_of(output: str) -> list[Row]:
    lines = output.splitlines()
    return [dict(zip(REPORT_COLUMNS, fields, strict=True)) for fields in csv.reader(lines)]


def measure(toolkit: Toolkit, _sources: Sequence[Path]) -> Iterator[Row]:
    rows = rows_of(toolkit.run([sys.executable, PROGRAM]))
    yield from (row for row in rows if row["value"] != "nan")
    if failed := sorted({row["kernel"] for row in rows if row["value"] == "nan"}):
        raise MeasureError(f"cases of {', '.join(failed)} failed; run {PROGRAM} to see why")
