"""The programs in recorded/ give, bit for bit, what they gave on an H100."""

import csv
import os
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "recorded"
MEASURED = Path(__file__).parents[2] / "validation/measured/H100/results.csv"
FLAGS = ["-std=c++17", "-lcuda", "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"]

# The results that are known to differ. The manual's pages say by how much.
DIFFERENT = [
    r".*f64.*\.(nans|special)|add\.type8",  # the sign and the payload of a NaN
    r"wgmma_sparse_e4m3\.special",  # a gap in A times a NaN
    r"srgb_.*",  # a card has a coarser table
    r".*gradients\.places",  # a card has a coarser logarithm
    r"cube_seamless\.places",  # at the cube's corners
    r"volume\.(wide_f32|f16|special_f16)",  # the last bit, where two slices differ much in size
]
DIFFERENT_FROM_PTX = [
    r"(neg|abs|cvt\.rna\.tf32|cvt\.f32\.bf16).*\.nans",  # as ptxas's choice of instructions has it
    r"mma_fp8\..*",  # ptxas makes two products of halves and an addition of it
]


def run(cuda, program, sums, *arguments, isa=None):
    environment = os.environ | {"PPT_TENSOR_SUMS": sums}
    choices = {"gpu": "H100", "arch": None, "flags": FLAGS, "isa": isa, "env": environment}
    result = cuda.run(FOLDER / f"{program}.cu", *arguments, **choices)
    result.digests = dict(re.findall(r"^result (\S+) (\w+)$", result.stdout, re.MULTILINE))
    return result


def measured(program):
    with MEASURED.open() as file:
        rows = [row for row in csv.DictReader(file) if row["program"] == program]
    return {row["result"]: row["digest"] for row in rows}


# Without a choice it is SASS, but for the one kernel whose machine code calls the driver.
@pytest.mark.parametrize("isa", [None, "ptx"], ids=["sass", "ptx"])
@pytest.mark.parametrize("program", sorted(path.stem for path in FOLDER.glob("*.cu")))
def test_results_are_the_cards(cuda, program, isa):
    result, card = run(cuda, program, "hopper", isa=isa), measured(program)
    assert card and result.digests.keys() == card.keys(), result.stderr
    assert result.stderr.count("PTX runs in place") == (program == "textures" and not isa)
    known = "|".join(DIFFERENT + (DIFFERENT_FROM_PTX if isa else []))
    different = [name for name in card if result.digests[name] != card[name]]
    assert not [name for name in different if not re.fullmatch(known, name)]


def test_tensor_cores_have_the_hosts_sums_unless_asked(cuda):
    name = "wgmma_e4m3.ordinary"
    plain, named = (run(cuda, "products", sums, "wgmma_e4m3").digests for sums in ("", "host"))
    assert plain[name] == named[name] != measured("products")[name]


def test_an_unknown_kind_of_sums_is_refused(cuda):
    result = run(cuda, "products", "volta", "mma_f16_k8")
    assert result.returncode != 0 and "expected host or hopper" in result.stderr
