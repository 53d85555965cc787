"""cuBLAS under `ppt run`."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
GEMM = "cublasSgemm_v2-TN-m24-n16-k8"


@pytest.mark.parametrize("major", [12, 13])
def test_each_routine_agrees_with_numpy_and_refuses_what_cublas_does(ppt, major):
    result = ppt.run("run", "-c", "A100", "--", sys.executable, HERE / "against_numpy.py", major)
    assert (result.returncode, result.stdout) == (0, "ok\n"), result.stderr[:3000]
    assert "cublasSgemm failed: the leading dimension of A is 3" in result.stderr
    assert "the program called cublasZtbsv, which ppt's cuBLAS lacks" in result.stderr
    assert "the program called cublasInit of the legacy cublas.h, which" in result.stderr


def test_a_sample_leaves_out_level_3s_arithmetic_and_says_so(ppt):
    script = [sys.executable, HERE / "against_numpy.py", 13]
    result = ppt.run("run", "-c", "A100", "--sample", "--", *script)
    assert "--sample left out the arithmetic" in result.stderr
    assert "in triangular" in result.stderr and "cublasStrmm_v2" in result.stderr


def test_calls_stand_among_the_kernels_in_each_report(ppt, cuda, tmp_path):
    probe = [cuda.nvcc, "-E", "-x", "c++", "-include", "cublas_api.h", "-DCUBLASAPI=", "/dev/null"]
    if subprocess.run(probe, capture_output=True).returncode != 0:
        pytest.skip("this toolkit has no cuBLAS")
    files = {name: tmp_path / name for name in ("json", "csv", "html", "timeline")}
    options = [word for name, file in files.items() for word in (f"--{name}", file)]
    result = ppt.run("run", "-c", "A100", "-c", "H100", *options, "--", HERE / "mixed.cu")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "the program called cublasSrotg, which ppt's cuBLAS lacks" in result.stderr
    assert "will fail" not in result.stderr

    kernels = json.loads(files["json"].read_text())["kernels"]
    assert [kernel["id"] for kernel in kernels] == [1, *[None] * 4, 2, None, None, 3, None]
    gemm = kernels[1]
    assert (gemm["name"], gemm["isa"], gemm["ipc"]) == (GEMM, "modelled", None)
    assert sum(gemm["cycle_stack"].values()) == gemm["cycles"]
    assert float(result.stdout) == pytest.approx(gemm["time_us"] + gemm["gap_us"], rel=1e-4)

    rows = list(csv.DictReader(files["csv"].read_text().splitlines()))
    assert rows[1]["cycle_stack.launch"] == str(gemm["cycle_stack"]["launch"])
    assert [(row["name"], row["isa"]) for row in rows] == [(k["name"], k["isa"]) for k in kernels]
    events = json.loads(files["timeline"].read_text())["traceEvents"]
    [event] = [event for event in events if event["name"] == GEMM]
    assert event["dur"] == pytest.approx(gemm["time_us"], abs=0.002)
    assert "modelled" in event["args"]["note"]
    assert any(GEMM in line and "modelled" in line for line in result.stderr.splitlines())
    assert GEMM in files["html"].read_text().partition("Calls of libraries (modelled)")[2]


def test_a_short_calls_work_does_not_count_as_the_cost_of_its_launch(ppt, tmp_path):
    """Each product is shorter than its launch, which costs the same for all sizes."""
    reports = [tmp_path / f"{order}.json" for order in (8, 64)]
    for report in reports:
        call = json.dumps({"routine": "Sgemm", "n": int(report.stem)})
        command = [sys.executable, HERE / "one_product.py", call]
        assert ppt.run("run", "-c", "A100", "--json", report, "--", *command).returncode == 0
    [small], [large] = (json.loads(report.read_text())["kernels"] for report in reports)
    assert small["bottleneck"] == large["bottleneck"] == "launch"
    assert small["cycles"] < large["cycles"]
    assert small["cycle_stack"]["launch"] == large["cycle_stack"]["launch"]
    difference = ppt.run("diff", *reports).stdout
    assert "By cause" in difference and "counts" not in difference.lower()
