"""Managed memory, and the host's memory as kernels reach it."""

import json
import sys
from pathlib import Path

import pytest
from conftest import ROOT

PROGRAM = Path(__file__).parent / "beyond_the_card.cu"
PAGE = 64 << 10
REGION = 2 << 20  # the size of most of the program's arrays
SECTORS = REGION // 32
LINK = 25e3  # the A100's, in bytes per us
FAULT = 39  # us
# So small that a sample leaves most blocks out.
SMALL_GPU = ["--set", "sms=2", "--set", "l2.size=64KiB"]


def run(cuda, case, **choices):
    result = cuda.run(PROGRAM, case, **choices)
    assert result.returncode == 0 and result.stdout.endswith("done\n"), result.stderr
    return result


def column(kernels, field="migrated_bytes"):
    return [kernel["memory"][field] for kernel in kernels]


def moved(result):
    return {transfer["kind"]: transfer["bytes"] for transfer in result.report["transfers"]}


def share_us(kernel, cause):
    return kernel["time_us"] * kernel["cycle_stack"][cause] / kernel["cycles"]


def test_pages_go_to_whoever_touches_them(cuda):
    result = run(cuda, "back_and_forth")
    assert column(result.kernels) == [REGION, 0, REGION, PAGE, 0]
    assert column(result.kernels, "page_faults") == [6, 0, 6, 1, 6]
    assert moved(result) == {"to_host": REGION + PAGE + REGION}
    first, second, *_, untouched = result.kernels
    assert first["bottleneck"] == "page_faults" != second["bottleneck"]
    assert sum(first["cycle_stack"].values()) == first["cycles"]
    assert share_us(first, "page_faults") == pytest.approx(6 * FAULT + REGION / LINK, rel=1e-3)
    assert share_us(untouched, "page_faults") == pytest.approx(6 * FAULT, rel=1e-3)
    assert "cudaMemPrefetchAsync" in result.stderr and not result.report["warnings"]


def test_an_isolated_launch_finds_its_pages_on_the_gpu_and_says_so(ppt, cuda):
    live = run(cuda, "back_and_forth", options=["--launch=isolated"]).report
    traced = ppt.predict(cuda.trace(PROGRAM, "back_and_forth"), gpu="A100")
    for report in (live, traced):
        first, second = report["kernels"][:2]
        assert column([first, second]) == [REGION, 0]
        assert first["cycles"] == second["cycles"]
        assert any("--launch stream has them" in warning for warning in report["warnings"])


def test_only_the_pages_that_a_kernel_touches_move(cuda):
    assert column(run(cuda, "sparse").kernels) == [4 * PAGE]


def test_system_calls_work_on_pages_that_are_on_the_gpu_and_move_them(cuda):
    assert column(run(cuda, "system_calls").kernels) == [0, REGION, REGION]


def test_a_prefetch_is_a_copy_in_its_stream(each_cuda):
    result = run(each_cuda, "prefetched")
    assert column(result.kernels) == [0, REGION]
    assert moved(result) == {"to_device": REGION, "to_host": REGION}
    assert [one["time_us"] for one in result.report["transfers"]] == [
        pytest.approx(6 + REGION / LINK)
    ] * 2
    assert result.kernels[0]["start_us"] > REGION / LINK


def test_advice_keeps_two_copies_or_keeps_pages_on_the_host(cuda):
    result = run(cuda, "advised")
    assert column(result.kernels) == [REGION, 0, PAGE, 0]
    assert column(result.kernels, "host_read_sectors") == [0, 0, 0, SECTORS]
    assert "to_host" not in moved(result)


def test_a_copy_finds_pages_where_they_are_and_a_fill_puts_them_on_the_gpu(cuda):
    result = run(cuda, "copied_and_filled")
    assert column(result.kernels, "page_faults") == [0]
    assert moved(result)["to_device"] == moved(result)["on_device"] == REGION


def test_a_managed_variable_moves_and_its_neighbour_does_not_fault(cuda):
    assert column(run(cuda, "variable").kernels) == [0, PAGE, 0, PAGE]


def test_each_gpu_evicts_for_itself(cuda, tmp_path):
    small = tmp_path / "small.yaml"
    small.write_text("base: A100\ndram: {size: 4 MiB}\n")
    tight = run(cuda, "rounds", gpu=small, options=["--sample"]).kernels
    both = run(cuda, "rounds", options=["--config", small, "--sample", "--kernel", "6"])
    assert f"{tight[-1]['time_us']:.2f}" in both.stderr.replace(",", "")
    assert column(both.kernels, "page_faults") == [0]
    assert column(tight) == [3 * REGION] * 6
    assert column(tight, "evicted_bytes") == [REGION] + [3 * REGION] * 5


@pytest.mark.parametrize("options", [[], ["--sample"], ["--sample", "--granularity", "1"]])
def test_blocks_and_repeats_that_do_not_run_fault_too(cuda, options):
    kernels = run(cuda, "rounds", options=[*SMALL_GPU, *options]).kernels
    assert column(kernels) == [3 * REGION, 0, 0, 0, REGION, 0]
    assert not options or kernels[0]["blocks_seen"] < kernels[0]["blocks"] / 4


@pytest.mark.parametrize(("case", "options"), [("advised", []), ("rounds", ["--sample"])])
def test_a_native_trace_keeps_faults_and_the_hosts_memory(cuda, tmp_path, case, options):
    live = run(cuda, case, options=[*SMALL_GPU, *options]).kernels
    folder = cuda.trace(PROGRAM, case, options=[*SMALL_GPU, *options])
    report = tmp_path / "replayed.json"
    arguments = ["--app", folder, "--config", "A100", "--launch", "stream", "--json", report]
    assert cuda.ppt.run("predict", *arguments, *SMALL_GPU).returncode == 0
    replayed = {kernel["id"]: kernel for kernel in json.loads(report.read_text())["kernels"]}
    faulting = [one for one in live if one["memory"]["page_faults"]]
    assert len(faulting) == 2
    for kernel in [*faulting, *(one for one in live if one["memory"]["host_read_sectors"])]:
        assert replayed[kernel["id"]]["cycles"] == pytest.approx(kernel["cycles"], rel=0.02)


def test_a_trace_in_ppt_gpus_format_says_what_it_loses(cuda, tmp_path):
    arguments = ["--config", "A100", "--format", "pptgpu", "--out", tmp_path / "trace"]
    result = cuda.ppt.run("trace", *arguments, "--", cuda.compile(PROGRAM), "sparse")
    assert "holds no page faults" in result.stderr


def test_mapped_memory_has_the_links_bandwidth_and_latency(cuda):
    kernels = run(cuda, "mapped").kernels
    assert column(kernels, "host_read_sectors")[:3] == [SECTORS, 0, 1000]
    assert column(kernels, "host_write_sectors") == [0, SECTORS, 1, 0, 0]
    read, written, chased, registered, on_device = kernels
    for kernel in (read, written):
        assert kernel["bottleneck"] == "link_bandwidth"
        assert kernel["time_us"] == pytest.approx(REGION / LINK, rel=0.1)
    assert chased["bottleneck"] == "link_latency"
    assert chased["time_us"] == pytest.approx(1000 * 0.65, rel=0.1)
    # A vector's lines may not be aligned.
    assert read["time_us"] <= registered["time_us"] < 1.6 * read["time_us"]
    assert on_device["memory"]["host_read_sectors"] == 0


@pytest.mark.parametrize("options", [[], ["--sample"]])
def test_gh200_reaches_pageable_memory(cuda, options):
    result = cuda.run(PROGRAM, "pageable", gpu="GH200", options=options)
    assert result.stdout.endswith(" 5\ndone\n"), result.stderr
    assert options or result.stdout.startswith("3 ")
    assert len(result.report["failures"]) == 1  # the write to read-only memory
    over_link, prefetched, *_ = column(result.kernels, "host_read_sectors")
    assert over_link >= SECTORS and prefetched == 0


def test_other_gpus_fault_on_pageable_memory(cuda):
    result = cuda.run(PROGRAM, "pageable", gpu="H200")
    assert result.stdout == "done\n" and "is in no allocation" in result.stderr


def test_a_fill_with_zeros_takes_no_memory(cuda):
    run(cuda, "zeros")


def test_a_failed_allocation_names_the_hosts_limit(cuda):
    cuda.ppt.skip_if_sanitized("a sanitizer's own memory exceeds the limit")
    errors = run(cuda, "hosts_limit").stderr
    assert "ulimit -d" in errors and "dram.size" not in errors


def test_the_operands_of_cublas_fault_in_before_the_call(ppt, tmp_path):
    script = [sys.executable, ROOT / "tests/drivers/cublas/one_product.py", '{"routine": "Sgemm"}']
    report = tmp_path / "report.json"
    assert ppt.run("run", "-c", "A100", "--json", report, "--", *script).returncode == 0
    fetched = json.loads(report.read_text())["transfers"][0]
    assert (fetched["kind"], fetched["bytes"]) == ("to_device", PAGE)  # all three matrices'
    assert fetched["time_us"] == pytest.approx(FAULT + PAGE / LINK)
