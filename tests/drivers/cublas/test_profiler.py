"""The profiler, preloaded before the stand-in for cuBLAS."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, Program

GEMM = "cublasSgemm_v2-NN-m2-n1-k2"
SYMM = "cublasSsymm_v2-RIGHTUPPER-m2-n1"
LIBRARIES = Path(Program(None).path).parents[1] / "lib/ppt"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("profiled") / "program"
    linked = [LIBRARIES / f"lib{name}.so.13" for name in ("cublas", "cudart")]
    linked.append(LIBRARIES / "libcuda.so.1")
    linked.append(LIBRARIES / "libcuda.so.1")
    source = Path(__file__).with_name("profiled.cc")
    flags = [f"-I{ROOT}", "-ldl", "-Wl,--allow-shlib-undefined"]
    subprocess.run(["c++", "-std=c++17", source, "-o", path, *linked, *flags], check=True)
    return path


@pytest.fixture
def profile(ppt, program):
    def run(words, *options, **variables):
        inner = ppt.command("blas", *options, "--", program, *words.split())
        report = ppt.scratch / "report.json"
        result = ppt.run(
            "run", "-c", "H100", "--json", report, "--", *inner, env=os.environ | variables
        )
        result.calls = re.findall(r"^\[CULiP Result\]\[(.*)\] \d+ns$", result.stdout, re.M)
        return result

    return run


def test_the_log_has_culips_names_and_the_gpus_times(ppt, profile):
    result = profile("gemm print symm ex tf32 gemm", "--config", "H100")
    assert result.returncode == 0, result.stderr
    assert result.calls == [
        GEMM,
        SYMM,
        "cublasGemmStridedBatchedEx-TN-CUDA_R_16F-CUDA_R_16F-CUDA_R_32F-CUBLAS_COMPUTE_32F"
        "-m2-n1-k2-batchCount3",
        "cublasSgemm_v2-NN-CUBLAS_COMPUTE_32F_FAST_TF32-m2-n1-k2",
    ]
    assert "\n2 39.25\n" in result.stdout  # 0.25 x 8, and 5 x 8 - 6 x 0.125
    kernels = json.loads((ppt.scratch / "report.json").read_text())["kernels"]
    logged = [int(time) for time in re.findall(r"(\d+)ns", result.stdout)]
    modelled = [1e3 * (k["time_us"] + k["gap_us"]) for k in kernels]
    # The host has touched the managed operands before the first two calls, so a page faults in.
    fault = logged[0] - modelled[0]
    assert fault > 10_000
    assert logged == pytest.approx([modelled[0] + fault, modelled[1] + fault, *modelled[2:]], abs=2)
    assert len(re.findall(r"ms +[-+]0% ", result.stderr)) == 2


@pytest.mark.usefixtures("cuda")
def test_it_works_from_ld_preload(ppt, program):
    ppt.skip_if_sanitized("a sanitizer's library would have to come first")
    variables = os.environ | {"LD_PRELOAD": str(LIBRARIES / "libppt_cublas_profiler.so")}
    result = ppt.run("run", "-c", "H100", "--", program, "gemm", env=variables)
    assert result.stdout.startswith(f"[CULiP Result][{GEMM}] "), result.stderr


@pytest.mark.parametrize(
    ("words", "disabled", "calls"),
    [
        ("gemm", "1", []),
        ("gemm", "0", [GEMM]),
        ("symm none symm gemm +gemm symm gemm", "0", [SYMM, GEMM]),
        ("gemm -19 gemm symm", "0", [GEMM, SYMM]),
    ],
)
def test_functions_are_switched_by_the_environment_and_at_run_time(profile, words, disabled, calls):
    assert profile(words, CULIP_DISABLE_CUBLAS_PROFILING=disabled).calls == calls


def test_exponents_are_counted_within_the_leading_dimension(profile):
    output = profile("gemm", CULIP_ENABLE_EXP_STATS="1").stdout
    found = {k: json.loads(v) for k, v in re.findall(r"\[CULiP ExpStats\] (.): (.*)", output)}
    none = {"num_zero": 0, "num_nan": 0, "num_inf": 0}
    assert found == {"A": none | {"num_zero": 1, "-2": 1, "2": 2}, "B": none | {"-3": 1, "3": 1}}


def test_the_cutoff_zeroes_small_values_and_a_bad_one_is_named(profile):
    assert profile("gemm print", CULIP_CUTOFF_THRESHOLD="2.5e-1").stdout.endswith("\n2 40\n")
    result = profile("gemm print", CULIP_CUTOFF_THRESHOLD="0,3")
    assert result.stdout.endswith("\n2 39.25\n") and "found '0,3'" in result.stderr


def test_a_refused_call_is_not_logged_and_a_failing_program_keeps_its_results(profile):
    result = profile("bad gemm fail", "--csv", "-")
    assert result.returncode == 3 and "\n7\n" in result.stderr
    assert result.stdout.splitlines()[1].startswith("cublasSgemm_v2,NN-m2-n1-k2,1,")


def test_results_that_find_no_room_fail_the_command(ppt, program):
    script = f"trap '' XFSZ; ulimit -f 0; exec {program} gemm"
    inner = ppt.command("blas", "--", "sh", "-c", script)
    result = ppt.run("run", "-c", "H100", "--", *inner)
    assert result.returncode == 1 and "the results lack calls" in result.stderr
