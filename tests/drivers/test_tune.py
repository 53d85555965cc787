"""`ppt tune` over a file's macros and a program's arguments."""

import csv
import io
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("tuned.cu")


def tune(ppt, *arguments, **options):
    return ppt.run("tune", "--config", "A100", *arguments, **options)


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_each_variant_has_the_time_of_a_run_with_its_macro_and_argument(ppt, cuda):
    varied = ["--vary", "PER_THREAD=1,4", "--vary", "T=32,256", "--where", "PER_THREAD * T < 1024"]
    rows = rows_of(tune(ppt, *varied, "--csv", "-", "--", SOURCE, "{T}"))
    variants = [(row["PER_THREAD"], row["T"]) for row in rows]
    assert variants == [("1", "32"), ("1", "256"), ("4", "32")]
    for (per_thread, threads), row in zip(variants, rows, strict=True):
        (kernel,) = cuda.run(SOURCE, threads, flags=[f"-DPER_THREAD={per_thread}"]).kernels
        assert float(row["time_us"]) == kernel["time_us"]


def test_any_ranks_name_the_same_fastest(ppt, cuda):
    command = ["--vary", "T=32,128,256", "--", cuda.compile(SOURCE), "{T}"]
    alone = tune(ppt, *command).stdout
    assert alone.endswith("The fastest is T=256\n")
    assert tune(ppt, *command, ranks=3).stdout == alone


def test_a_variant_that_fails_has_no_time_and_cannot_win(ppt, cuda):
    result = tune(ppt, "--vary", "T=32,64,2048", "--csv", "-", "--", cuda.compile(SOURCE), "{T}")
    works, exits, too_large = rows_of(result)
    assert result.returncode == 0 and "2 of the variants have no time" in result.stderr
    assert works["time_us"] and not exits["time_us"] and not too_large["time_us"]
    assert "status 1" in exits["error"] and "cannot launch" in too_large["error"]
    assert tune(ppt, "--vary", "T=64", "--", cuda.compile(SOURCE), "{T}").returncode == 1


SEVERAL_WAYS = """#include <cstdlib>
    __global__ void add(float* y) { y[threadIdx.x] += 1; }
    int main(int, char** argv) {
      const int way = std::atoi(argv[1]);
      float *y, host[32];
      cudaMalloc(&y, sizeof host);
      add<<<1, 32>>>(y);
      if (way == 0) cudaMemcpy(host, y, sizeof host, cudaMemcpyDeviceToHost);
      add<<<way == 2 ? 0 : 1, 32>>>(y);
    }"""


def test_a_copy_counts_against_a_variant_and_an_empty_grid_rules_one_out(ppt, cuda):
    result = tune(ppt, "--vary", "WAY=0,1,2", "--", cuda.compile(SEVERAL_WAYS), "{WAY}")
    assert result.stdout.endswith("The fastest is WAY=1\n")
    assert "such as WAY=2: " in result.stderr and "is empty" in result.stderr


def test_json_has_the_programs_status(cuda):
    assert [cuda.run(SOURCE, threads).report["exit_status"] for threads in (32, 64)] == [0, 1]


def test_a_name_that_changes_nothing_draws_a_warning(ppt, cuda):
    varied = ["--vary", "T=32,256", "--vary", "UNUSED=1,2"]
    result = tune(ppt, *varied, "--", cuda.compile(SOURCE), "{T}", "{UNUSED}")
    assert "UNUSED changes no time" in result.stderr and "T changes" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--", "true"], "--vary NAME=V1,V2,... is required"),
        (["--vary", "T=1,2", "--", "true"], "T would change nothing"),
        (["--vary", "a-b=1,2", "--", SOURCE], "a macro's name"),
        (["--vary", "T=1,1", "--", SOURCE], "given twice"),
        (["--vary", "T=1,2", "--where", "T > 2", "--", SOURCE], "no variant meets"),
        (["--vary", "T=1,2", "--where", "U > 1", "--", SOURCE], "not one of the varied names"),
        (["--vary", "T=1:2000:1", "--vary", "U=1:2000:1", "--", SOURCE], "1,000,000"),
        (["--vary", "T=1,2", "--csv", SOURCE, "--", SOURCE], "tuned.cu"),
    ],
)
def test_bad_input_is_refused_before_any_work(ppt, arguments, words):
    result = tune(ppt, *arguments)
    assert result.returncode != 0 and result.stdout == "" and words in result.stderr
