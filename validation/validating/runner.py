"""Compiles a case's program and predicts it."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolchain import architecture_of, build_as_measured, output_of

from .cases import VALIDATION, Case, Run


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@dataclass
class Runner:
    ppt: Path
    work: Path
    keep_traces: bool = False
    options: tuple[str, ...] = ("--sample",)
    results: dict[tuple[Run, str], Any] = field(default_factory=dict)

    def program(self, run: Run) -> Path:
        text = run.source if isinstance(run.source, str) else run.source.read_text()
        headers = [path.read_text() for path in sorted(VALIDATION.glob("[sw]*/**/*.cuh"))]
        architecture = architecture_of(self.ppt, run.gpu)
        target = self.work / digest(text, headers, architecture)
        if not target.exists():
            source = run.source
            if isinstance(source, str):
                source = target.with_suffix(".cu")
                source.write_text(text)
            build_as_measured(source, architecture, target)
        return target

    def kernels(self, run: Run, isa: str) -> Any:
        program = ["--", str(self.program(run)), *run.arguments]
        target = ["--config", run.gpu, f"--{isa}"]
        flags = [*target, "--launch", run.launch, "--no-advice", "--json", "-"]
        flags += [f"--set=clock={run.clock_mhz}MHz"] if run.clock_mhz else []
        if not self.keep_traces:
            return json.loads(output_of(self.ppt, "run", *flags, *self.options, *program))[
                "kernels"
            ]
        trace = self.work / f"{digest(program, target)}.trace"
        if not trace.exists():
            output_of(self.ppt, "trace", *target, "--sample", "--out", trace, *program)
        options = [option for option in self.options if option != "--sample"]
        reports = [f"--out={self.work}/reports"]
        return json.loads(output_of(self.ppt, "--app", trace, *flags, *options, *reports))[
            "kernels"
        ]

    def kernel(self, case: Case, isa: str) -> Any:
        if (case.run, isa) not in self.results:
            self.results[case.run, isa] = self.kernels(case.run, isa)
        return self.results[case.run, isa][case.launch_index]

    def predicted(self, case: Case, isa: str) -> float:
        kernel = self.kernel(case, isa)
        if case.metric == "cycles":
            return float(kernel["cycles"])
        return float(kernel["time_us"] + (kernel["gap_us"] if case.metric == "period_us" else 0))
