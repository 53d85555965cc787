"""Finds the card, and builds and runs CUDA programs for it."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_S = 300
LIBRARIES = {
    "gemm": ["-lcublas"],
    "kernel_tracer": ["-lcupti"],
    "gemm_power": ["-lcublas"],
    "answers": ["-lcuda"],
}
# Files and folders with these names use instructions that only sm_90a has.
FOR_HOPPER = {"hopper", "pipelines"}

Command = Sequence[str | Path]


class MeasureError(Exception):
    """A tool is missing, or a program failed."""


def run(command: Command, environment: Mapping[str, str] | None = None) -> str:
    """The standard output of a command that has to succeed."""
    words = [str(word) for word in command]
    try:
        result = subprocess.run(
            words, capture_output=True, text=True, env=environment, timeout=TIMEOUT_S, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MeasureError(f"cannot run {words[0]}: {error}") from error
    if result.returncode != 0:
        output = (result.stdout + result.stderr).strip()[-2000:]
        raise MeasureError(f"{words[0]} ended with status {result.returncode}:\n{output}")
    return result.stdout


def flags_for(source: Path, architecture: str) -> list[str]:
    """nvcc's flags for a program that measures a card, and for its prediction."""
    for_hopper = FOR_HOPPER & {source.stem, source.parent.name}
    target = "-gencode=arch=compute_90a,code=sm_90a" if for_hopper else f"-arch={architecture}"
    return ["-std=c++17", "-O2", target, "-cudart", "shared", "--extended-lambda"]


@dataclass(frozen=True)
class Card:
    name: str
    driver: str
    architecture: str
    uuid: str


def find_card(index: int) -> Card:
    fields = "--query-gpu=name,driver_version,compute_cap,uuid"
    line = run(["nvidia-smi", f"--id={index}", fields, "--format=csv,noheader"])
    name, driver, capability, uuid = line.strip().split(", ")
    return Card(name, driver, "sm_" + capability.replace(".", ""), uuid)


class Toolkit:
    """Builds into `folder`, and runs programs so that they see only `card`."""

    def __init__(self, card: Card, folder: Path) -> None:
        nvcc = shutil.which("nvcc")
        if nvcc is None:
            raise MeasureError("nvcc is not on the PATH; install the CUDA toolkit")
        self.card = card
        self.folder = folder
        self._root = Path(nvcc).resolve().parent.parent
        self._cupti = self._root / "extras" / "CUPTI"
        self.failures = 0

    @contextlib.contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Reports and counts a failure, and goes on, so that it costs no other figure."""
        try:
            yield
        except (MeasureError, OSError) as error:
            print(f"{what} failed: {error}", file=sys.stderr, flush=True)
            self.failures += 1

    def build(self, source: Path) -> Path:
        """Builds a .cu file into a program, or a .cpp file into a shared library, once."""
        target = self.folder / f"{source.parent.name}_{source.stem}"
        if target.exists():
            return target
        flags = flags_for(source, self.card.architecture)
        if source.suffix != ".cu":
            flags += ["-shared", "-Xcompiler", "-fPIC"]
            flags += [f"-I{self._cupti / 'include'}", f"-L{self._cupti / 'lib64'}"]
        run(["nvcc", *flags, source, *LIBRARIES.get(source.stem, []), "-o", target])
        return target

    def run(self, command: Command, **variables: str) -> str:
        folders = [os.environ.get("LD_LIBRARY_PATH"), self._root / "lib64", self._cupti / "lib64"]
        variables["LD_LIBRARY_PATH"] = ":".join(str(folder) for folder in folders if folder)
        variables["LC_ALL"] = "C"  # Nsight Compute formats numbers by locale.
        variables["CUDA_VISIBLE_DEVICES"] = self.card.uuid
        return run(command, {**os.environ, **variables})
