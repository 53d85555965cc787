"""The programs of validation/workloads/pipelines/, which use TMA, `wgmma` and `tcgen05`."""

import csv
from pathlib import Path

import pytest
from joined import all_in_one

FOLDER = Path(__file__).parents[2] / "validation/workloads/pipelines"
FOR_HOPPER = all_in_one(
    [FOLDER / f"{name}.cu" for name in ("attention", "matmul_cluster", "matmul_wgmma")]
)
FOR_BLACKWELL = all_in_one([FOLDER / "matmul_tcgen05.cu"])


def run(cuda, case, **choices):
    program, gpu, arch = (
        (FOR_BLACKWELL, "B200", "100a") if "tcgen05" in case else (FOR_HOPPER, "H100", "90a")
    )
    flags = [f"-I{FOLDER}", f"-gencode=arch=compute_{arch},code=[sm_{arch},compute_{arch}]"]
    result = cuda.run(program, *case.split(), gpu=gpu, arch=None, flags=flags, **choices)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("checksum=")  # Printed only after its check has passed.
    assert not result.report["warnings"]
    assert len(result.kernels) == 1
    return result


@pytest.mark.parametrize("isa", ["sass", "ptx"])
@pytest.mark.parametrize(
    "case", ["matmul_wgmma", "matmul_cluster", "attention", "attention causal=1", "matmul_tcgen05"]
)
def test_a_workload_passes_its_own_check(cuda, case, isa):
    run(cuda, case, isa=isa)


def smallest_measured_products():
    with (FOLDER.parents[1] / "measured/H100/pipelines.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["parameters"].startswith("n=512")]


@pytest.mark.parametrize("row", smallest_measured_products(), ids=lambda row: row["parameters"])
def test_a_product_has_the_result_and_the_instructions_of_a_real_h100(cuda, row):
    result = run(cuda, f"{row['workload']} {row['parameters']}", isa="sass")
    assert result.stdout == f"checksum={row['checksum']}\n"
    # The card also counts each further try at a barrier.
    executed = result.kernels[0]["warp_instructions"]
    assert executed == pytest.approx(int(row["warp_instructions"]), rel=0.1)
