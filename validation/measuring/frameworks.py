"""Times PyTorch and Triton, in the Python that runs this script."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measuring.microbenchmarks import rows_of
from measuring.table import Row
from measuring.toolkit import MeasureError, Toolkit

PROGRAM = Path(__file__).resolve().parent.parent / "frameworks/timed.py"


def measure(toolkit: Toolkit, _sources: Sequence[Path]) -> Iterator[Row]:
    rows = rows_of(toolkit.run([sys.executable, PROGRAM]))
    yield from (row for row in rows if row["value"] != "nan")
    if failed := sorted({row["kernel"] for row in rows if row["value"] == "nan"}):
        raise MeasureError(f"cases of {', '.join(failed)} failed; run {PROGRAM} to see why")
