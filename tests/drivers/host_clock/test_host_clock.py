"""The clocks that a program reads under `ppt run`, and its sleeps and timed waits."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict, namedtuple
from pathlib import Path

import pytest
from conftest import ROOT, Program

HERE = Path(__file__).parent
LIBRARIES = Path(Program(None).path).parents[1] / "lib/ppt"
PRELOADED = os.environ | {"LD_PRELOAD": str(LIBRARIES / "libppt_host_clock.so")}

Times = namedtuple("Times", "events wall cpu")


def times_of(cuda, case):
    """By label, the least of each time over the repeats, as the program may be preempted."""
    result = cuda.run(HERE / "timed.cu", case)
    assert result.returncode == 0 and result.stdout.endswith("done\n"), result.stderr
    repeats = defaultdict(list)
    for label, *times in map(str.split, result.stdout.splitlines()[:-1]):
        repeats[label].append(map(float, times))
    return {label: Times(*map(min, zip(*all, strict=True))) for label, all in repeats.items()}


def test_the_hosts_clocks_agree_with_the_events(cuda):
    times = times_of(cuda, "launches")
    assert times["long"].events > 1000
    assert times["long"].cpu == pytest.approx(times["long"].events, rel=0.05)
    for label in ("long", "queued", "synchronised"):
        assert times[label].wall == pytest.approx(times[label].events, rel=0.05)


def test_a_kernel_overlaps_the_hosts_work_and_events_show_only_long_work(cuda):
    times = times_of(cuda, "host_work")
    kernel = times["long"].events
    assert times["hidden"].events == pytest.approx(kernel)
    assert times["hidden"].wall == pytest.approx(kernel, rel=0.05)
    assert times["short_work"].events == 0 and times["short_work"].wall > 300
    assert times["long_work"].events > 4500 and times["host_function"].events >= 5000
    assert 5000 <= times["sleep"].events < 5000 + kernel


def test_other_threads_wait_in_the_programs_time(cuda):
    times = times_of(cuda, "threads")["watched"]
    assert times.wall == pytest.approx(times.events, rel=0.05)


def test_a_librarys_own_work_takes_none_of_the_programs_time(ppt):
    command = "run", "-c", "A100", "--", sys.executable, HERE / "through_libraries.py"
    runs = [ppt.run(*command) for _ in range(3)]
    assert all(run.returncode == 0 for run in runs), runs[0].stderr
    times = [json.loads(run.stdout) for run in runs]
    least = {case: min(each[case] for each in times) for case in times[0]}
    # The stand-ins work for twice as long or more; what remains is Python's part of the call.
    assert least["first_routine"] < 125_000 and least["first_search"] < 125_000
    assert least["host_function"] > 0
    assert least["descriptor"] == 500


@pytest.fixture(scope="module")
def without_cuda(tmp_path_factory):
    program = tmp_path_factory.mktemp("host_clock") / "without_cuda"
    flags = ["-std=c++20", "-fPIC", "-fopenmp", f"-I{ROOT}"]
    subprocess.run(["g++", *flags, HERE / "without_cuda.cc", "-o", program], check=True)
    return program


@pytest.mark.parametrize(
    "case", ["clocks", "waits", "waits_beside_a_call", "order", "forks", "bad_times"]
)
def test_clocks_and_waits_follow_the_programs_time(without_cuda, case):
    subprocess.run([without_cuda, case], env=PRELOADED, check=True, timeout=120)


def test_pythons_clocks_and_waits_follow_too():
    script = """if True:
        import ctypes, threading, time
        call = ctypes.CFUNCTYPE(None, ctypes.c_int64)
        enter, leave, _, advance = (call * 4).in_dll(ctypes.CDLL(None), "ppt_host_clock")
        clocks = time.time_ns, time.perf_counter_ns, time.process_time_ns
        enter(0)
        before = [clock() for clock in clocks]
        advance(3600 * 10**9)
        assert [clock() - 3600 * 10**9 for clock in clocks] == before
        leave(0)
        time.sleep(0.001)
        assert not threading.Event().wait(0.001)
    """
    subprocess.run([sys.executable, "-c", script], env=PRELOADED, check=True, timeout=120)


def test_the_runtime_reads_no_clock_of_the_programs_and_waits_for_none():
    """They stand still while it runs. drivers/cuda/real_clock.cpp shows what to do."""

    def listed(*command):
        return subprocess.check_output(command, text=True, cwd=LIBRARIES)

    replaced = set(re.findall(r" T (\w+)", listed("nm", "-D", "libppt_host_clock.so")))
    called = set(re.findall(r" R_\w+ +(\w+)", listed("objdump", "-R", "libcuda.so.1")))
    assert called & replaced == {"syscall", "getrusage"}  # The second only counts page faults.
    assert not {name for name in called if "chrono" in name}
