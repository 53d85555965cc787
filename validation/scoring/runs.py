"""Runs a program until it has launched each measured kernel once."""

import hashlib
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolchain import architecture_of

from .table import Kernel

Launch = dict[str, Any]  # a kernel of ppt's JSON
# After SIGTERM, ppt needs a moment to write its reports.
GRACE_S = 20


@dataclass(frozen=True)
class Card:
    gpu: str
    clock_mhz: str  # if empty, that of the GPU's file


@dataclass(frozen=True)
class Runner:
    ppt: Path
    programs: Path
    cards: dict[str, Card]
    folder: str  # that a program runs in; {program} stands for its name
    limit_s: float
    work: Path

    def card_of(self, kernel: Kernel) -> Card:
        card = self.cards.get(kernel.card, Card(kernel.card, ""))
        return Card(card.gpu, kernel.clock_mhz or card.clock_mhz)

    def executable_of(self, kernel: Kernel) -> Path:
        own = self.programs / architecture_of(self.ppt, self.card_of(kernel).gpu) / kernel.program
        return own if own.exists() else self.programs / kernel.program

    def folder_of(self, kernel: Kernel) -> str:
        return self.folder.replace("{program}", kernel.program)

    def predict(self, kernels: list[Kernel]) -> dict[Kernel, Launch | str]:
        """For kernels of one program on one card: a prediction, or why there is none."""
        if not self.executable_of(kernels[0]).is_file():
            return dict.fromkeys(kernels, "no executable")
        if self.folder and not Path(self.folder_of(kernels[0])).is_dir():
            return dict.fromkeys(kernels, "no folder")
        found = self.run(kernels, "--sample")
        # Only a run that computes all results gives these kernels their real input.
        steered = [
            kernel
            for kernel, launch in found.items()
            if isinstance(launch, dict) and launch["depends_on_uncomputed"]
        ]
        if steered:
            whole = self.run(steered)
            found |= {kernel: one for kernel, one in whole.items() if isinstance(one, dict)}
        return found

    def run(self, kernels: list[Kernel], *options: str) -> dict[Kernel, Launch | str]:
        first = kernels[0]
        card = self.card_of(first)
        command = [str(self.ppt), "run", f"--config={card.gpu}", "--launch=isolated", *options]
        command += [f"--set=clock={card.clock_mhz}MHz"] if card.clock_mhz else []
        command += ["--kernel-name=" + "|".join(kernel.pattern for kernel in kernels)]
        command += ["--per-kernel=1", f"--launch-count={len(kernels)}", "--threads=1"]
        program = [str(self.executable_of(first)), *first.arguments]
        builds = [Path(file).stat().st_mtime_ns for file in (command[0], program[0])]
        inputs = repr([command, program, builds, self.folder, self.limit_s])
        kept = self.work / (hashlib.sha256(inputs.encode()).hexdigest() + ".json")
        if not kept.exists():
            kept.write_text(json.dumps(self.outcome_of(command, program, self.folder_of(first))))
        launches, ending = json.loads(kept.read_text())
        found = {kernel: launch_of(kernel, launches, ending) for kernel in kernels}
        # Several instances of one template may have used up the count.
        missing = [kernel for kernel in kernels if found[kernel] == ending]
        if len(launches) == len(kernels) and 0 < len(missing) < len(kernels):
            found |= self.run(missing, *options)
        return found

    def outcome_of(
        self, command: list[str], program: list[str], folder: str
    ) -> tuple[list[Launch], str]:
        """The launches, and why there are no more."""
        timeout = ["timeout", f"--kill-after={GRACE_S}", str(self.limit_s)]
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.json")
            status = subprocess.run(
                [*timeout, *command, "--no-advice", f"--json={report}", "--", *program],
                cwd=folder or scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=False,
            ).returncode
            launches = json.loads(report.read_text())["kernels"] if report.exists() else []
        endings = {0: "not launched", 124: "over the time limit", -9: "killed"}
        return launches, endings.get(status, "the program failed")


def launch_of(kernel: Kernel, launches: list[Launch], ending: str) -> Launch | str:
    for launch in launches:
        if kernel.is_named(launch["name"], launch["demangled_name"]):
            shape = (launch["blocks"], launch["threads_per_block"])
            return launch if shape == (kernel.blocks, kernel.threads) else "another launch shape"
    return ending
