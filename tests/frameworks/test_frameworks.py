"""Stock wheels under ppt. Each program holds its own results against the CPU's."""

from pathlib import Path

import pytest

HERE = Path(__file__).parent
NO_RUN_PATH = "a sanitizer's dlopen ignores the run path by which NVRTC finds its built-ins"


def names_of(result):
    return [kernel["name"] for kernel in result.kernels]


def ran_from_sass(result):
    return {kernel["isa"] for kernel in result.kernels} - {"modelled"} == {"SASS"}


def test_tritons_kernels_are_right_and_do_bench_gives_the_predicted_time(python):
    result = python(HERE / "triton_kernels.py")
    assert {"add", "softmax", "layer_norm", "product", "attention"} <= set(names_of(result))
    assert ran_from_sass(result)
    last = result.kernels[-1]
    assert float(result.stdout) == pytest.approx(last["time_us"] + last["gap_us"], rel=0.05)


def test_tritons_products_with_tma_and_wgmma_are_right(python):
    result = python(HERE / "triton_pipelines.py", gpu="H100")
    assert names_of(result) == ["described_on_host", "described_on_device"]
    assert ran_from_sass(result) and not result.report["warnings"]


def test_numbas_kernels_are_right(python):
    result = python(HERE / "numba_kernels.py", gpu="H100")
    assert "9" in result.stdout and ran_from_sass(result)
    assert [kernel["blocks"] for kernel in result.kernels if "product" in kernel["name"]] == [16]


def test_cupys_kernels_are_right_and_its_call_of_cufft_fails_by_name(ppt, python):
    ppt.skip_if_sanitized(NO_RUN_PATH)
    result = python(HERE / "cupy_kernels.py")
    assert "shift" in names_of(result) and any("Gemm" in name for name in names_of(result))
    assert "CUFFT_NOT_SUPPORTED" in result.stdout and "the program called cufft" in result.stderr


@pytest.mark.parametrize("backend", ["CUDA", "cupy"])
def test_kernel_tuner_checks_its_variants_and_reads_their_predicted_times(python, backend):
    result = python(HERE / "tuned_by_kernel_tuner.py", backend)
    name, *lines = result.stdout.splitlines()
    times = {int(threads): float(time) for threads, time in map(str.split, lines)}
    predicted = {one["threads_per_block"]: one["time_us"] + one["gap_us"] for one in result.kernels}
    assert "A100" in name and times == pytest.approx(predicted, rel=0.05)


def test_pytorchs_models_are_right_and_events_give_the_predicted_time(python):
    result = python(HERE / "torch_models.py", "forward", "flash_attention", "training", "timed")
    assert ran_from_sass(result) and not result.report["warnings"]
    last = result.kernels[-1]
    assert float(result.stdout) == pytest.approx(last["time_us"] + last["gap_us"], rel=0.05)


def test_a_function_that_pytorch_compiles_is_one_kernel_of_tritons(python):
    (name,) = names_of(python(HERE / "torch_models.py", "compiled"))
    assert name.startswith("triton_")


@pytest.mark.parametrize(
    "allocator", ["expandable_segments:True", "backend:cudaMallocAsync", "cupy"]
)
def test_a_captured_step_runs_its_two_kernels_in_each_replay(ppt, python, allocator):
    if allocator == "cupy":
        ppt.skip_if_sanitized(NO_RUN_PATH)
    result = python(HERE / "graph_replays.py", allocator)
    assert sum("mul" in name.lower() for name in names_of(result)) == 2 * 2, names_of(result)
    assert not result.report["warnings"]
