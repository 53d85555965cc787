"""The measured cases, from the CSV files beside the kernels."""

import csv
from dataclasses import dataclass
from pathlib import Path

VALIDATION = Path(__file__).resolve().parent.parent
SUITE = VALIDATION / "suite"
MEASURED = VALIDATION / "measured/H100"
H100_CLOCK_MHZ = 1980
SHAPE = ("block_x", "block_y", "tile_x", "tile_y", "ldg", "pad")


@dataclass(frozen=True)
class Run:
    """One execution of a program, which may serve several cases."""

    source: Path | str  # a file, or the text of one
    arguments: tuple[str, ...]
    gpu: str
    clock_mhz: str = ""
    launch: str = "stream"


@dataclass(frozen=True)
class Case:
    group: str
    kernel: str
    size: str
    run: Run
    launch_index: int
    metric: str  # duration_us, period_us (with the gap before it) or cycles
    measured: float
    flag: str = ""

    @property
    def name(self) -> str:
        clock = f" at {self.run.clock_mhz} MHz" if self.run.clock_mhz else ""
        return f"{self.run.gpu} {self.kernel} {self.size}{clock}"

    @property
    def label(self) -> str:
        return f"{self.group} {self.name}"


def rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def published() -> list[Case]:
    """In a stream, a first launch warms L2. Large products reread so much that they need none."""
    cases = []
    for row in rows(SUITE / "times.csv"):
        launch = "isolated" if row["metric"] == "cycles" else "stream"
        long_product = "products" in row["program"] and int(row["n"]) >= 1024
        arguments = (row["kernel"], row["n"], "1" if launch == "isolated" or long_product else "2")
        run = Run(SUITE / f"{row['program']}.cu", arguments, row["gpu"], row["clock_mhz"], launch)
        figure = (row["metric"], float(row["measured"]), row["flag"])
        cases.append(Case("published", row["kernel"], f"n={row['n']}", run, -1, *figure))
    return cases


def shape_in(row: dict[str, str]) -> str:
    return ",".join(row[key] for key in SHAPE)


def convolution_program(shapes: list[str]) -> str:
    calls = "".join(f"  convolve<{shape}>();\n" for shape in shapes)
    return f'#include "{SUITE / "convolution.cuh"}"\nint main() {{\n{calls}}}\n'


def convolutions(per_program: int = 12) -> list[Case]:
    """Shapes are compiled a few to a program, which launches each once."""
    cases = []
    every = rows(SUITE / "convolution.csv")
    for gpu in dict.fromkeys(row["gpu"] for row in every):
        own = [row for row in every if row["gpu"] == gpu]
        for first in range(0, len(own), per_program):
            batch = own[first : first + per_program]
            shapes = [shape_in(row) for row in batch]
            run = Run(convolution_program(shapes), (), gpu, batch[0]["clock_mhz"])
            for i, (shape, row) in enumerate(zip(shapes, batch, strict=True)):
                figure = ("period_us", float(row["measured_us"]), row["flag"])
                cases.append(Case("convolution", "convolution", shape, run, i, *figure))
    return cases


def lowered_clock(row: dict[str, str]) -> str:
    """Cycles are compared at the H100's measured clock where tensor work has lowered it."""
    clock = float(row["sm_clock_mhz"])
    return f"{clock:.0f}" if clock < 0.95 * H100_CLOCK_MHZ else ""


def workloads(name: str, folder: Path) -> list[Case]:
    """The project's own measurements: each workload by itself, and in a stream."""
    cases = []
    for row in rows(MEASURED / f"{name}.csv"):
        source = folder / f"{row['workload']}.cu"
        arguments = (*row["parameters"].split(), "check=0", "launches=1")
        # Tracing slows some grids and the host limits short kernels, so the lesser time is right.
        duration = min(float(row["stream_duration_us"]), float(row["event_us"]))
        for launch, clock, metric, value in (
            ("stream", "", "duration_us", duration),
            ("isolated", lowered_clock(row), "cycles", float(row["cycles"])),
        ):
            run = Run(source, arguments, "H100", clock, launch)
            group = f"{name} {launch}"
            cases.append(Case(group, row["workload"], row["parameters"], run, -1, metric, value))
    return cases


def profiled(
    group: str, kernel: str, size: str, source: Path | str, words: list[str], row: dict[str, str]
) -> Case:
    """A single launch that the project has measured."""
    run = Run(source, tuple(words), "H100", lowered_clock(row), "isolated")
    return Case(group, kernel, size, run, -1, "cycles", float(row["cycles"]))


def ladder_step(row: dict[str, str]) -> Case:
    source = VALIDATION / f"ladders/{row['ladder']}.cu"
    words = [*row["parameters"].split(), "check=0"]
    return profiled("ladders", f"{row['ladder']} ladder", row["parameters"], source, words, row)


def suite_kernel(row: dict[str, str]) -> Case:
    source = SUITE / f"{row['program']}.cu"
    words = [row["kernel"], row["n"], "1"]
    return profiled("suite", row["kernel"], f"n={row['n']}", source, words, row)


def convolution_shape(row: dict[str, str]) -> Case:
    shape = shape_in(row)
    return profiled("convolution", "convolution", shape, convolution_program([shape]), [], row)


def all_cases() -> list[Case]:
    return [
        *published(),
        *convolutions(),
        *map(convolution_shape, rows(MEASURED / "convolution.csv")),
        *workloads("workloads", VALIDATION / "workloads"),
        *workloads("pipelines", VALIDATION / "workloads/pipelines"),
        *map(ladder_step, rows(MEASURED / "ladders.csv")),
        *map(suite_kernel, rows(MEASURED / "suite.csv")),
    ]
