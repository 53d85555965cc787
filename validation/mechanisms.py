#!/usr/bin/env python3
"""Runs micro-benchmarks under ppt, and holds what they print against the H100's own figures."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from markdown_table import error_cells, heading, row
from measuring.microbenchmarks import FOLDER, Figures, figures_in, rows_of
from validating.cases import VALIDATION, rows

from toolchain import build_as_measured, output_of

GPU, ARCHITECTURE = "H100", "sm_90"


def predicted_by(name: str, ppt: Path, options: list[str]) -> Figures:
    source = FOLDER / f"{name}.cu"
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / source.stem
        build_as_measured(source, ARCHITECTURE, program)
        output = output_of(ppt, "run", f"--config={GPU}", "--no-advice", *options, "--", program)
    return figures_in(rows_of(output))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", help="such as constants or hopper/clusters")
    parser.add_argument("--ppt", type=Path, default=VALIDATION.parent / "build/bin/ppt")
    parser.add_argument("--measured", type=Path, default=VALIDATION / "measured" / GPU)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--sample", action="store_true", help="passed on to ppt run")
    parser.add_argument("--rows", action="store_true", help="also print every figure")
    options = parser.parse_args()
    flags = [f"--set={assignment}" for assignment in options.set] + ["--sample"] * options.sample
    measured = figures_in([one for path in options.measured.glob("*.csv") for one in rows(path)])
    errors = defaultdict(list)
    for name in options.programs:
        for key, value in predicted_by(name, options.ppt, flags).items():
            if options.rows:
                print(*key, f"measured {measured.get(key)}", f"predicted {value}", sep=", ")
            if measured.get(key):
                errors[name, key[0]].append(value / measured[key] - 1)
    heading("Program", "Kernel", "Figures", "Mean", "Median", "Worst", "Bias")
    for (name, kernel), own in errors.items():
        row(name, kernel, str(len(own)), *error_cells(own))


if __name__ == "__main__":
    main()
