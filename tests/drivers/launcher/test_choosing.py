"""Choosing launches, ending a program early, its progress, and the reports of a long run."""

import json
import os
import pty
import re
import subprocess

import pytest

PROGRAM = r"""
#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void add(int* to) { to[(blockIdx.x * 32) + threadIdx.x] += 1; }
namespace deep {
template <int kStep>
__global__ void add_twice(int* to) { to[threadIdx.x] += 2 * kStep; }
}
__global__ void spin(unsigned* to, int trips) {
  unsigned value = threadIdx.x;
  for (int i = 0; i < trips; ++i) value = (value * value) + i;
  *to = value;
}

int main(int, char** words) {
  int* array = nullptr;
  cudaMalloc(&array, 201 * 32 * sizeof(int));
  std::printf("begun");
  if (words[1] == std::string("spin")) {
    std::fflush(stdout);
    spin<<<1 << 20, 256>>>(reinterpret_cast<unsigned*>(array), 1 << 18);
  }
  cudaStream_t stream{};
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (long round = 0; round != std::atol(words[1]); ++round) {
    add<<<round == 20 ? 200 : 1, 32>>>(array);
    deep::add_twice<3><<<1, 32, 0, stream>>>(array + (200 * 32));
  }
}
"""
FOR_EVER = -1


def ids(kernels):
    return [kernel["id"] for kernel in kernels]


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        (["--kernel-name", "add"], [1, 3, 5]),
        (["--kernel-name", "regex:twi"], [2, 4, 6]),
        (["--kernel-name", "deep::add_.*", "--launch-skip", "1"], [4, 6]),
        (["--kernel-name", ".*<3>.*", "--launch-count", "2"], [2, 4]),
        (["--launch-skip", "2", "--launch-count", "3"], [3, 4, 5]),
        (["--kernel", "3-6", "--kernel-name", "add", "--launch-count", "1"], [3]),
        (["--per-kernel", "2", "--launch-skip", "1"], [2, 3, 4]),
        (["--kernel", "2-6", "--kernel-name", "_Z3addPi|add_twice", "--per-kernel", "1"], [2, 3]),
    ],
)
def test_a_program_and_its_trace_have_the_chosen_launches_of_a_whole_run(cuda, options, chosen):
    whole = cuda.run(PROGRAM, 3).kernels
    result = cuda.run(PROGRAM, 3, options=options)
    assert result.returncode == 0, result.stderr
    assert [(k["id"], k["cycles"]) for k in result.kernels] == [
        (k["id"], k["cycles"]) for k in whole if k["id"] in chosen
    ]
    assert ids(cuda.ppt.kernels(cuda.trace(PROGRAM, 3), *options, gpu="A100")) == chosen


def test_the_count_ends_the_program_and_its_script_with_a_whole_trace(cuda, tmp_path):
    script = ["sh", "-c", f"'{cuda.compile(PROGRAM)}' {FOR_EVER}; echo after; exit 7"]
    choice = ["--kernel-name", "add", "--launch-skip", 5, "--launch-count", 2]
    result = cuda.ppt.run("trace", "--out", tmp_path / "trace", *choice, "--", *script)
    assert (result.returncode, result.stdout) == (0, "begun"), result.stderr
    report = cuda.ppt.predict(tmp_path / "trace", gpu="A100")
    assert ids(report["kernels"]) == [11, 13] and report["warnings"] == []


def test_the_count_ends_the_program_once_each_kernel_has_launched(cuda):
    choice = ["--kernel", "3-99", "--per-kernel", 1, "--launch-count", 2]
    result = cuda.run(PROGRAM, FOR_EVER, options=choice)
    assert (result.returncode, ids(result.kernels)) == (0, [3, 4]), result.stderr


def test_a_name_that_matches_nothing_is_explained(cuda, accelsim_app):
    result = cuda.run(PROGRAM, 1, options=["--kernel-name", "twice"])
    assert result.returncode == 0 and "unless it starts with 'regex:'" in result.stderr
    result = cuda.ppt.run("--app", accelsim_app, "--config", "A100", "--launch-skip", 99)
    assert result.returncode == 1 and "no kernel beyond the 99 of --launch-skip" in result.stderr


@pytest.mark.parametrize(
    "option",
    [
        "--kernel-name=(",
        "--launch-count=0",
        "--launch-skip=-1",
        "--launch-skip=many",
        "--per-kernel=0",
    ],
)
def test_a_bad_choice_is_a_usage_error(ppt, option):
    result = ppt.run("run", "--config", "A100", option, "--", "true")
    assert result.returncode == 2 and option.partition("=")[0] in result.stderr


def test_reports_from_the_log_equal_those_of_a_prediction_that_holds_all_launches(cuda, tmp_path):
    def reports(*options):
        result = cuda.run(PROGRAM, 300, options=["--config", "V100", *options])
        return result.stderr, json.dumps(result.report)

    assert reports() == reports("--html", tmp_path / "page.html")


def test_a_terminal_shows_progress_behind_the_line_that_the_program_has_begun(cuda):
    ours, theirs = pty.openpty()
    command = cuda.ppt.command("run", "--config", "A100", "--", cuda.compile(PROGRAM), "spin")
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        while b"\x1b8" not in shown:
            shown += os.read(ours, 4096)
        process.terminate()
        while b"the program" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    progress = rb"\x1b7\x1b\[\?7l\x1b\[K\[kernel 1, spin: \d+%[^\x1b\n]*\]\x1b\[\?7h\x1b8"
    assert re.match(rb"begun(%s)+\x1b\[K" % progress, shown), shown
