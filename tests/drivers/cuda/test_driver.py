"""The stand-ins for CUDA's driver and for NVML."""

import re
import sys
from pathlib import Path

import pytest

DRIVER = Path(__file__).with_name("driver.cu")


def libraries_of(ppt):
    return Path(ppt.path).parents[1] / "lib/ppt"


@pytest.mark.parametrize("claim", re.findall(r"^CASE\((\w+)\)", DRIVER.read_text(), re.MULTILINE))
def test_that(each_cuda, claim):
    flags = ["-Xlinker", libraries_of(each_cuda.ppt) / "libcuda.so.1"]
    result = each_cuda.run(DRIVER, claim, flags=flags)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr


def test_every_error_of_the_drivers_header_has_its_name_and_a_meaning(cuda):
    header = next(cuda.nvcc.resolve().parents[1].glob("include/cuda.h")).read_text()
    errors = re.findall(r"(CUDA_ERROR_\w+)\s*= (\d+)", header)
    assert len(errors) > 90
    names, numbers = zip(*errors, strict=True)
    script = """if True:
        import ctypes, sys
        driver, words = ctypes.CDLL("libcuda.so.1"), ctypes.c_char_p()
        for number in map(int, sys.argv[1:]):
            assert driver.cuGetErrorString(number, ctypes.byref(words)) == 0 and words.value, number
            assert driver.cuGetErrorName(number, ctypes.byref(words)) == 0, number
            print(words.value.decode())
    """
    result = cuda.ppt.run("run", "--config", "A100", "--", sys.executable, "-c", script, *numbers)
    assert tuple(result.stdout.split()) == names, result.stderr


def test_nvml_describes_the_gpu_and_counting_devices_leaves_a_fork_its_own(ppt):
    script = """if True:
        import ctypes, os
        nvml, count, device = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_uint(), ctypes.c_void_p()
        assert nvml.nvmlInit_v2() == 0 and nvml.nvmlDeviceGetCount_v2(ctypes.byref(count)) == 0
        if os.fork() == 0:
            nvml.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(device))
            memory, clock = (ctypes.c_uint64 * 3)(), ctypes.c_uint()
            nvml.nvmlDeviceGetMemoryInfo(device, memory)
            nvml.nvmlDeviceGetMaxClockInfo(device, 1, ctypes.byref(clock))
            print(count.value, memory[0] >> 30, clock.value)
        else:
            os.wait()
    """
    settings = ["--set", "dram.size=3GiB", "--set", "clock=1234MHz"]
    result = ppt.run("run", "--config", "A100", *settings, "--", sys.executable, "-c", script)
    assert result.stdout == "1 3 1234\n", result.stderr
