#!/usr/bin/env python3
"""Record what a Hopper card computes in tests/programs/recorded/. See docs/emulator.md."""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import table
from measuring.toolkit import MeasureError, Toolkit, find_card, run

FOLDER = Path(__file__).parents[1] / "tests/programs/recorded"
FLAGS = ["-std=c++17", "-gencode=arch=compute_90a,code=sm_90a", "-cudart", "shared", "-lcuda"]


def results_of(toolkit: Toolkit, source: Path) -> list[table.Row]:
    program = toolkit.folder / source.stem
    if not program.exists():
        run(["nvcc", *FLAGS, source, "-o", program])
    lines = [line.split() for line in toolkit.run([program]).splitlines()]
    return [
        {"program": source.stem, "result": words[1], "digest": words[2]}
        for words in lines
        if words[:1] == ["result"]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for results.csv")
    parser.add_argument("--device", type=int, default=0, metavar="N", help="nvidia-smi's index")
    parser.add_argument("--programs", type=Path, metavar="DIR", help="keeps the built programs")
    arguments = parser.parse_args()
    rows: list[table.Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        toolkit = Toolkit(find_card(arguments.device), arguments.programs or Path(scratch))
        for folder in (toolkit.folder, arguments.out):
            folder.mkdir(parents=True, exist_ok=True)
        for source in sorted(FOLDER.glob("*.cu")):
            with toolkit.attempt(source.stem):
                rows += results_of(toolkit, source)
    if rows:
        table.write(arguments.out / "results.csv", toolkit.card, rows)
    return 1 if toolkit.failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (MeasureError, OSError) as error:
        sys.exit(f"record_results.py: {error}")
