#!/usr/bin/env python3
"""Holds a search of 2% of a grid, and a random sample as large, against the whole grid."""

import argparse
import csv
import io
import subprocess
from pathlib import Path

from markdown_table import heading, row

ROOT = Path(__file__).parents[1]
# The sample's grids are small, so the GPU is a small one too, with no fixed cost to hide behind.
PLAN = (
    *("--app", str(ROOT / "traces_sample/synthetic-accelsim"), "--kernel=6", "--config=V100"),
    *("--set=launch.isolated=0 cycles", "--set=area.other=2 mm2", "--set=power.idle=1 W"),
    *("--set=area.spare_sms=0", "--set=l2.bandwidth=l2.size / 1 KiB * 0.25 B/cycle"),
    "--set=dram.bandwidth=dram.bus_width * 0.125 GB/s",
    *("--vary=sms=1:10:1", "--vary=l2.size=32:320:32KiB", "--vary=clock=600:2400:200MHz"),
    *("--vary=dram.bus_width=32:320:32", "--vary=l1.misses_in_flight=16:160:16"),
)
BUDGETS = {"area_mm2": 46.0, "power_w": 6.0}
DESIGNS = 100_000
SHARE = 0.02

Design = dict[str, str]


def designs_of(ppt: Path, *options: str) -> list[Design]:
    command = [str(ppt), "sweep", *PLAN, *options, "--designs=-"]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.DictReader(io.StringIO(text)))


def times_within_budget(designs: list[Design]) -> list[float]:
    return [
        float(design["time_us"])
        for design in designs
        if all(float(design[figure]) <= most for figure, most in BUDGETS.items())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ppt", type=Path, default=ROOT / "build/bin/ppt")
    ppt = parser.parse_args().ppt
    whole = designs_of(ppt)
    times = times_within_budget(whole)
    best = min(times)
    unbounded = min(float(design["time_us"]) for design in whole)
    print(
        f"{len(whole):,} designs, {len(times):,} within the budget, and "
        f"{sum(time <= 1.02 * best for time in times)} of those within 2% of the best, "
        f"which takes {best / unbounded:.2f} times as long as the best of all"
    )
    where = [f"--where={figure} <= {most}" for figure, most in BUDGETS.items()]
    heading("Seed", "The search's best is slower by", "A random sample's")
    for seed in range(1, 6):
        found = (
            designs_of(ppt, *where, f"--{way}={round(SHARE * DESIGNS)}", f"--seed={seed}")
            for way in ("search", "samples")
        )
        row(str(seed), *(f"{min(times_within_budget(one)) / best - 1:.1%}" for one in found))


if __name__ == "__main__":
    main()
