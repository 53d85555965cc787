"""What the program and the user are told when a kernel goes wrong; faults.cu has the kernels."""

import signal
from pathlib import Path

import pytest
from targets import on

SOURCE = Path(__file__).with_name("faults.cu")
HOPPER = "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"
CULPRIT = "thread (37,0,0) of block (2,0,0)"

pytestmark = on("ptx", "sm_70", "sm_90")


def place(name):
    lines = SOURCE.read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if line.endswith(f"// {name}")]
    return f"faults.cu:{number}"


def build(cuda):
    hopper = cuda.isa == "ptx" or cuda.arch == "sm_90"
    return {"flags": [HOPPER], "arch": None, "gpu": "H100"} if hopper else {}


def run(cuda, name):
    return cuda.run(SOURCE, name, **build(cuda))


def stopped(cuda, name):
    """The error that the program got, and ppt's message."""
    result = run(cuda, name)
    error, later_error, host = result.stdout.split()
    assert error == later_error != "cudaSuccess" and host == "unharmed"
    assert result.returncode == 1
    assert "sound" in result.kernels[0]["name"]
    assert name in result.stderr
    return error, result.stderr


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("wild_store", "cudaErrorIllegalAddress"),
        ("null_load", "cudaErrorIllegalAddress"),
        ("host_store", "cudaErrorIllegalAddress"),
        ("shared_overrun", "cudaErrorIllegalAddress"),
        ("misaligned", "cudaErrorMisalignedAddress"),
        ("trapping", "cudaErrorLaunchFailure"),
    ],
)
def test_a_fault_names_its_kernel_thread_and_line(each_target, name, wanted):
    error, message = stopped(each_target, name)
    assert error == wanted
    assert CULPRIT in message and place(name) in message, message


def test_endless_recursion_overflows_the_kernels_stack_and_not_the_hosts(each_target):
    error, message = stopped(each_target, "stack_overflow")
    assert error == "cudaErrorIllegalAddress"
    assert CULPRIT in message and "stack" in message.replace("stack_overflow", ""), message


def test_an_overrun_that_a_gpu_would_tolerate_is_a_warning(each_target):
    result = run(each_target, "small_overrun")
    assert result.stdout.split() == ["cudaSuccess", "cudaSuccess", "unharmed"]
    assert result.returncode == 0
    (warning,) = [text for text in result.report["warnings"] if place("small_overrun") in text]
    assert CULPRIT in warning, warning


@pytest.mark.parametrize(
    "waiting",
    [
        ["barrier_deadlock", "other_barrier"],
        ["warp_deadlock", "block_barrier"],
        ["spin_deadlock"],
        ["lock_deadlock"],
    ],
    ids=lambda waiting: waiting[0],
)
def test_a_deadlock_says_where_threads_wait(each_target, waiting):
    if waiting[0] == "warp_deadlock" and each_target.isa == "sass":
        pytest.skip("ptxas puts a WARPSYNC before the barrier, which ends the other lanes' wait")
    _, message = stopped(each_target, waiting[0])
    assert "deadlock" in message.replace(waiting[0], "").lower(), message
    assert all(place(name) in message for name in waiting), message


def test_an_instruction_that_the_emulator_lacks_is_named_with_its_line(each_target):
    name, opcodes = "multisample", {"ptx": "tex.2dms", "sass": "TLD"}
    if each_target.isa == "ptx":
        _, message = stopped(each_target, name)
    else:  # The launch itself is refused.
        result = run(each_target, name)
        message = result.stderr
        assert result.returncode == 1 and len(result.kernels) == 1
    assert opcodes[each_target.isa] in message and place(name) in message, message


def test_a_crash_leaves_the_kernels_that_finished(each_target, ppt, tmp_path):
    result = run(each_target, "crash")
    assert result.returncode == 128 + signal.SIGABRT
    assert [kernel["memory"]["write_requests"] for kernel in result.kernels] == [4 * 2, 8 * 2]

    command = each_target.command(SOURCE, ["crash"], build(each_target))
    traced = ppt.run("trace", "--out", tmp_path / "trace", *command)
    assert traced.returncode == 128 + signal.SIGABRT
    kernels = ppt.kernels(tmp_path / "trace", gpu="H100")
    assert [kernel["memory"]["write_requests"] for kernel in kernels] == [4 * 2, 8 * 2]
