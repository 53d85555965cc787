#!/usr/bin/env python3
"""Runs the validation suite. A whole run rewrites the tables and the plot of docs/accuracy.md."""

import argparse
import csv
import re
import tempfile
from pathlib import Path

from validating import plot, tables
from validating.cases import VALIDATION, all_cases
from validating.errors import Result
from validating.runner import Runner

DOCS = VALIDATION.parent / "docs"
ISAS = ("sass", "ptx")
# The groups that the project has measured, with their titles.
OWN = {
    "workloads stream": "Workloads in a stream, time",
    "workloads isolated": "Workloads isolated, cycles",
    "pipelines stream": "Pipelines in a stream, time",
    "pipelines isolated": "Pipelines isolated, cycles",
    "ladders": "The ladders' steps, cycles",
    "suite": "The published kernels' equivalents, cycles",
}


def page_tables(results: list[Result], runner: Runner) -> dict[str, str]:
    groups = tables.grouped(results, lambda result: result.case.group)
    published = [result for result in groups["published"] if not result.case.flag]
    by_gpu = tables.grouped(published, lambda result: result.case.run.gpu)
    flagged = [result for result in groups["published"] if result.case.flag]
    at_full_clock = {
        one.case.kernel: one.case for one in results if one.case.run.clock_mhz == "1380"
    }
    return {
        "published": tables.spreads(
            "Card", {"**All**": published, **by_gpu, "Flagged by the source": flagged}
        ),
        "rankings": tables.rankings(groups["convolution"]),
        "relu": tables.side_by_side(by_gpu["RTX4090"]),
        "sectors": tables.sectors(
            lambda name: runner.kernel(at_full_clock[name], "sass")["memory"]
        ),
        "workloads": tables.spreads("H100", {title: groups[name] for name, title in OWN.items()}),
    }


def write_docs(results: list[Result], runner: Runner) -> None:
    page = (DOCS / "accuracy.md").read_text()
    for name, table in page_tables(results, runner).items():
        mark = f"<!-- validate.py: {name} -->\n"
        before, _, after = page.split(mark)
        page = f"{before}{mark}\n{table}\n{mark}{after}"
    (DOCS / "accuracy.md").write_text(page)
    shown = [result for result in results if result.case.group == "published"]
    (DOCS / "accuracy.svg").write_text(plot.picture(shown))
    write_csv(results, DOCS / "accuracy.csv")


def write_csv(results: list[Result], path: Path) -> None:
    with path.open("w") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["case", "metric", "measured", *ISAS])
        for own in tables.grouped(results, lambda one: one.case.name + one.case.metric).values():
            case = own[0].case
            by_isa = {result.isa: f"{result.predicted:.6g}" for result in own}
            predicted = (by_isa.get(isa, "") for isa in ISAS)
            writer.writerow([case.name, case.metric, f"{case.measured:.6g}", *predicted])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", help="run only the cases whose line matches this")
    parser.add_argument("--ppt", type=Path, default=VALIDATION.parent / "build/bin/ppt")
    parser.add_argument("--isa", choices=ISAS, help="run only this code")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--work", type=Path, help="a folder that keeps the compiled programs")
    parser.add_argument(
        "--keep-traces", action="store_true", help="trace each case once, and predict from that"
    )
    parser.add_argument("--every-block", action="store_true", help="run in full, at granularity 3")
    parser.add_argument("--csv", type=Path, help="gets each case's measured and predicted figure")
    options = parser.parse_args()
    if options.every_block and options.keep_traces:
        parser.error("kept traces are samples, so --every-block cannot use them")
    cases = [one for one in all_cases() if re.search(options.pattern or "", one.label)]
    if not cases:
        parser.error(f"no case matches {options.pattern}")

    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        extent = "--granularity=3" if options.every_block else "--sample"
        flags = (extent, *(f"--set={assignment}" for assignment in options.set))
        runner = Runner(options.ppt.resolve(), work.resolve(), options.keep_traces, flags)
        results = []
        for case in cases:
            usual = ISAS if case.group == "published" else ISAS[:1]
            isas = [options.isa] if options.isa else usual
            own = [Result(case, isa, runner.predicted(case, isa)) for isa in isas]
            errors = "".join(f"{result.isa.upper():>6}{result.error:+7.1%}" for result in own)
            print(f"{case.label:<72}{case.measured:>10.6g} {case.metric:<11}{errors}", flush=True)
            results += own
        for group, own in tables.grouped(results, lambda one: one.case.group).items():
            print("\n" + tables.spreads("Group", {group: own}), end="")
            if group == "convolution" and len(own) > 1:
                print("\n" + tables.rankings(own), end="")
        if options.csv:
            write_csv(results, options.csv)
        if not (options.pattern or options.isa or options.set or options.every_block):
            write_docs(results, runner)


if __name__ == "__main__":
    main()
