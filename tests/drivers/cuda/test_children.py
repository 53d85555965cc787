"""Launches from kernels: their results, their order in time, and their errors."""

import os
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "children.cu"
RDC = ["-rdc=true"]


def run(cuda, case, **choices):
    result = cuda.run(SOURCE, case, flags=RDC, **choices)
    assert result.returncode == 0 and result.stdout.endswith("done\n"), result.stderr
    return result


@pytest.mark.parametrize("isa", ["sass", "ptx"])
@pytest.mark.parametrize("case", ["shapes", "order", "captured", "chains", "copies"])
def test_children_leave_their_results(cuda, case, isa):
    run(cuda, case, isa=isa)


def test_for_a_later_gpu_the_ptx_is_linked_with_the_device_runtimes_machine_code(cuda):
    result = run(cuda, "shapes", gpu="H100", isa="sass")
    assert "could not run" not in result.stderr


def test_sample_runs_every_launch_of_a_kernel_that_launches(cuda):
    assert len(run(cuda, "chains", options=["--sample"]).kernels) == 4 * 10 + 33


def test_children_overlap_as_their_streams_allow_also_in_a_trace(cuda, ppt):
    live = run(cuda, "streams").kernels
    stored = ppt.kernels(cuda.trace(SOURCE, "streams", flags=RDC), "--launch", "stream", gpu="A100")
    for kernels in live, stored:
        # Each child sleeps for 100 us. Three start at once, two wait for the first, and then come
        # the tail launch and the host's next kernel.
        rounds = [int((kernel["start_us"] - kernels[0]["start_us"]) / 100) for kernel in kernels]
        assert rounds == [0, 0, 0, 0, 1, 1, 2, 3]


@pytest.mark.parametrize("isa", ["sass", "ptx"])
def test_each_thread_has_its_own_last_error(cuda, isa):
    result = run(cuda, "errors", isa=isa)
    assert result.stdout == "cudaErrorInvalidConfiguration\ndone\n"
    assert "its block is (2048, 1, 1)" in result.stderr


def test_a_childs_fault_reaches_the_host_and_drops_later_children(cuda):
    result = cuda.run(SOURCE, "fault", flags=RDC)
    assert (result.returncode, result.stdout, len(result.kernels)) == (1, "done\n", 1)


def test_a_missing_call_of_the_device_runtime_is_named(cuda):
    result = cuda.run(SOURCE, "missing", flags=RDC)
    assert (result.returncode, result.stdout) == (1, "done\n")
    assert "does not support cudaMemset3DAsync in a kernel" in result.stderr


def test_a_source_file_is_linked_on_the_device_if_nvccs_flags_ask_for_it(cuda, ppt):
    flags = {**os.environ, "NVCC_APPEND_FLAGS": "-rdc=true"}
    result = ppt.run("run", "--config", cuda.gpu, "--", SOURCE, "order", env=flags)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
