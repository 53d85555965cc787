"""Times PyTorch and Triton, on a card or under `ppt run --sample`. See docs/frameworks.md.

It prints CSV rows of sm_clock_mhz, kernel, parameters, metric, value and unit. A case that fails
has the value nan.
"""

# mypy: disable-error-code="import-not-found"
import argparse
import ctypes
import functools
import math
import os
import random
import statistics
import traceback
from typing import Any

import timed_libraries
import timed_models
import timed_operators
import timed_triton
import torch
import triton
from timed_case import Call, Case

GROUPS = timed_operators.GROUPS | timed_libraries.GROUPS | timed_triton.GROUPS | timed_models.GROUPS
CALLS = 10  # between two events
NVML_CLOCK_SM = 1


@functools.cache
def nvml_device() -> tuple[Any, ctypes.c_void_p]:
    nvml, device = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p()
    uuid = f"GPU-{torch.cuda.get_device_properties(0).uuid}".encode()
    if nvml.nvmlInit_v2() or nvml.nvmlDeviceGetHandleByUUID(uuid, ctypes.byref(device)):
        raise SystemExit("NVML does not find the GPU")
    return nvml, device


def sm_clock_mhz() -> int:
    nvml, device = nvml_device()
    clock = ctypes.c_uint()
    nvml.nvmlDeviceGetClockInfo(device, NVML_CLOCK_SM, ctypes.byref(clock))
    return clock.value


def period_us(series: Call, samples: int) -> float:
    """Of one call in a series. A series that is not timed goes first, so the host gets ahead."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times_ms = []
    for _ in range(samples):
        series()
        start.record()
        series()
        end.record()
        end.synchronize()
        times_ms.append(start.elapsed_time(end))
    return 1e3 * float(statistics.median(times_ms)) / CALLS


def eager_us(call: Call, samples: int) -> float:
    return period_us(lambda: repeat(call), samples)


def graph_us(call: Call, samples: int) -> float:
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin()
    try:
        repeat(call)
    finally:
        graph.capture_end()
    return period_us(graph.replay, samples)


def do_bench_us(call: Call, samples: int) -> float:
    """What Triton's autotuner compares: single calls, each after L2 was overwritten."""
    return 1e3 * float(triton.testing.do_bench(call, 0, samples - 1, return_mode="median"))


def repeat(call: Call) -> None:
    for _ in range(CALLS):
        call()


METRICS = {"graph": graph_us, "eager": eager_us, "do_bench": do_bench_us}
FURTHER_METRICS = {"model": ["eager"], "triton_matmul": ["do_bench"]}


def report(kernel: str, parameters: dict[str, Any], metric: str, value: str, unit: str) -> None:
    words = " ".join(f"{key}={given}" for key, given in parameters.items())
    print(sm_clock_mhz(), kernel, words, metric, value, unit, sep=",", flush=True)


def time_case(group: str, case: Case, samples: int) -> None:
    times = dict.fromkeys(["graph", *FURTHER_METRICS.get(group, [])], math.nan)
    try:
        call = case.prepare()
        call()  # It compiles, and lets the libraries choose their kernels.
        for metric in times:
            times[metric] = METRICS[metric](call, samples)
    except Exception:
        traceback.print_exc()
    for metric, time_us in times.items():
        report(f"{group}/{case.make.__name__}", case.parameters, metric, f"{time_us:.5g}", "us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", action="append", choices=GROUPS, help="only this one")
    parser.add_argument("--samples", type=int, default=7, help="1 is enough for a prediction")
    options = parser.parse_args()
    # PyTorch would not tune a convolution whose plan it still has from an earlier group.
    os.environ["TORCH_CUDNN_V8_API_LRU_CACHE_LIMIT"] = "8"
    random.seed(0)
    torch.manual_seed(0)
    torch.cuda.set_stream(torch.cuda.Stream())  # The default stream cannot be captured.
    versions = {
        "torch": torch.__version__,
        "triton": triton.__version__,
        "cudnn": torch.backends.cudnn.version(),
    }
    for package, version in versions.items():
        report(package, {}, "version", version, "")
    for group in options.group or GROUPS:
        for case in GROUPS[group]:
            time_case(group, case, options.samples)
        torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
