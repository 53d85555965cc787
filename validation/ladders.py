#!/usr/bin/env python3
"""Holds the advice on each step of a ladder of kernels against the prediction for the next step."""

import argparse
import json
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from markdown_table import heading, row
from validating.cases import MEASURED, rows
from validating.ladders import LADDERS, Ladder

from toolchain import compiler_for, output_of

HERE = Path(__file__).parent
# Advice is expected to name a step that gains more than this.
LARGE_GAIN = 1.2

Kernel = dict[str, Any]


def kernels_of(ladder: Ladder, ppt: Path, work: Path) -> list[Kernel]:
    work.mkdir(parents=True, exist_ok=True)
    program, source = work / f"{ladder.name}_{ladder.architecture}", ladder.source
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        flags = (
            "-O2",
            "-lineinfo",
            "-cudart=shared",
            f"-gencode=arch=compute{ladder.architecture[2:]},code={ladder.architecture}",
        )
        output_of(compiler_for(ladder.architecture.rstrip("a")), *flags, source, "-o", program)
    run = (ppt, "run", f"--config={ladder.gpu}", "--sample", "--launch=isolated", "--json=-", "--")
    reports = (
        subprocess.run(
            [*run, program, f"step={step}", f"n={ladder.size}", "check=0"],
            check=True,
            capture_output=True,
        ).stdout
        for step in range(len(ladder.changes) + 1)
    )
    return [json.loads(report)["kernels"][0] for report in reports]


def on_the_card(ladder: Ladder, ppt: Path, work: Path) -> list[Kernel]:
    """The steps on the H100, with its measured times. Each piece of advice keeps its gain."""
    architecture = ladder.architecture if ladder.gpu == "H100" else "sm_90"
    kernels = kernels_of(replace(ladder, gpu="H100", architecture=architecture), ppt, work)
    measured = [one for one in rows(MEASURED / "ladders.csv") if one["ladder"] == ladder.name]
    for kernel, step in zip(kernels, measured, strict=True):
        scale = float(step["duration_us"]) / kernel["time_us"]
        for timed in (kernel, *kernel["advice"]):
            timed["time_us"] *= scale
    return kernels


def advice_on(kernel: Kernel) -> str:
    return ", ".join(
        f"{one['kind']} {kernel['time_us'] / one['time_us']:.2f}" for one in kernel["advice"]
    )


def error_of_advice(kernel: Kernel, change: str, following: Kernel) -> float | None:
    """Of its gain; None unless the first or the second piece of advice names the change."""
    times = [one["time_us"] for one in kernel["advice"][:2] if one["kind"] == change]
    return float(following["time_us"] / times[0] - 1) if times else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these ladders")
    parser.add_argument("--ppt", type=Path, default=HERE.parent / "build/bin/ppt")
    parser.add_argument("--work", type=Path, help="a folder that keeps the compiled ladders")
    parser.add_argument("--measured", action="store_true", help="against the H100's own times")
    options = parser.parse_args()
    steps_of = on_the_card if options.measured else kernels_of
    errors = []
    heading("Ladder", "Time (us)", "Next step", "Its gain", "The advice, with its gains", "Error")
    with tempfile.TemporaryDirectory() as scratch:
        for ladder in LADDERS:
            if options.names and ladder.name not in options.names:
                continue
            kernels = steps_of(ladder, options.ppt.resolve(), options.work or Path(scratch))
            for kernel, change, following in zip(
                kernels, ladder.changes, kernels[1:], strict=False
            ):
                gain = kernel["time_us"] / following["time_us"]
                error = error_of_advice(kernel, change, following)
                errors += [error] if gain > LARGE_GAIN else []
                verdict = "not named" if error is None else f"{error:+.0%}"
                row(
                    ladder.name,
                    f"{kernel['time_us']:.1f}",
                    change,
                    f"{gain:.2f}",
                    advice_on(kernel),
                    verdict if gain > LARGE_GAIN else "",
                )
            row(ladder.name, f"{kernels[-1]['time_us']:.1f}", "", "", advice_on(kernels[-1]), "")
    named = [error for error in errors if error is not None]
    close = sum(abs(error) <= 0.25 for error in named)
    print(f"\nOf {len(errors)} large steps, {len(named)} are named, {close} of them within 25%.")


if __name__ == "__main__":
    main()
