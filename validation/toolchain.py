"""Finds the compiler for a GPU."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from measuring.toolkit import LIBRARIES, flags_for

DATA_HOME = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share"))


def output_of(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{result.stderr}failed: {' '.join(map(str, command))}")
    return result.stdout


@cache
def compiler_for(architecture: str) -> str:
    """The first nvcc that can target it, on the PATH or where scripts/install-cuda puts one."""
    for nvcc in (shutil.which("nvcc"), *sorted(DATA_HOME.glob("ppt/*/bin/nvcc"), reverse=True)):
        if nvcc and architecture in output_of(nvcc, "--list-gpu-code").split():
            return str(nvcc)
    raise SystemExit(f"no nvcc targets {architecture}; run scripts/install-cuda tests")


def build_as_measured(source: Path, architecture: str, program: Path) -> None:
    """With the flags and libraries that the source gets on a card."""
    flags = [*flags_for(source, architecture), *LIBRARIES.get(source.stem, [])]
    output_of(compiler_for(architecture), source, *flags, "-o", program)


@cache
def architecture_of(ppt: Path, gpu: str) -> str:
    description = output_of(ppt, "configs", gpu)
    return "sm_" + description.partition("compute_capability:")[2].split()[0].replace(".", "")
