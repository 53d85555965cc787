"""Streams, copy engines and launch costs, as a program and its reports see them."""

import json
import re
import shutil
from pathlib import Path

import pytest

STREAMS = Path(__file__).with_name("streams.cu")


def run(cuda, scene, *options, **choices):
    result = cuda.run(STREAMS, scene, options=options, **choices)
    assert result.returncode == 0, result.stderr
    result.times = {name: float(time) for name, time in map(str.split, result.stdout.splitlines())}
    return result


def placements(kernels):
    return [(kernel["stream"], kernel["start_us"], kernel["end_us"]) for kernel in kernels]


def test_kernels_overlap_unless_something_orders_them(cuda):
    times = run(cuda, "kernels").times
    assert 1 < times["eight_streams"] / times["one"] < 1.5
    for ordered in ("event_between", "host_between", "default_between", "forked_graph"):
        assert times[ordered] / times["one"] == pytest.approx(2, abs=0.15), ordered


def test_a_default_stream_for_each_thread_orders_no_others(cuda):
    times = run(cuda, "kernels", flags=["--default-stream", "per-thread"]).times
    assert times["default_between"] / times["one"] == pytest.approx(1, abs=0.1)


def test_isolated_launches_run_one_after_another(cuda):
    times = run(cuda, "kernels", "--launch", "isolated").times
    assert times["eight_streams"] / times["one"] == pytest.approx(8, rel=0.01)


def test_copies_overlap_with_kernels_and_with_the_other_direction(cuda):
    times = run(cuda, "copies").times
    assert 1 < times["in_and_out"] / times["in"] < 1.5
    assert times["in_twice"] / times["in"] == pytest.approx(2, rel=0.01)
    assert times["in_and_kernel"] == pytest.approx(max(times["in"], times["kernel"]), rel=0.05)
    # The host waits while pageable memory is staged, and launches the kernel only then.
    alone = times["pageable"] + times["kernel"]
    assert times["pageable_and_kernel"] == pytest.approx(alone, rel=0.01)


def test_a_launch_costs_more_if_the_host_waits_and_less_in_a_graph(cuda):
    costs = dict(stream=1, gap=1.5, synchronize=5, graph=3, graph_node=0.75)
    times = run(cuda, "launches", *(f"--set=launch.{k}={us}us" for k, us in costs.items())).times
    assert times["synchronised"] - times["queued"] == pytest.approx(20 * 5, rel=0.01)
    assert times["queued"] - times["graph"] == pytest.approx(20 * (1 + 1.5 - 0.75) - 3, abs=0.5)


def test_graphs_host_functions_and_copies_on_the_host_have_their_places_in_time(cuda):
    times = run(cuda, "rules", "--set", "host.pageable_bandwidth=8GB/s").times
    assert times["graph_in_two_streams"] / times["one"] == pytest.approx(2, abs=0.1)
    assert times["on_host"] == pytest.approx((4 << 20) / 8e3, rel=0.02)
    assert times["host_function"] > 0.95 * times["one"]


def test_a_launch_can_have_a_priority_of_its_own(cuda):
    first, second, third = run(cuda, "rules", "--set", "launch.concurrent_kernels=1").kernels[-3:]
    assert first["end_us"] <= third["start_us"] < second["start_us"]


def test_threads_that_wait_for_their_streams_draw_a_warning(cuda):
    assert "several threads wait" in run(cuda, "threads").stderr
    assert "several threads wait" not in run(cuda, "kernels").stderr


def test_reports_show_each_stream_and_branch_and_the_time_with_overlaps(cuda):
    file = cuda.ppt.scratch / "timeline.json"
    result = run(cuda, "kernels", "--timeline", file)
    eight = result.kernels[1:9]
    assert [kernel["stream"] for kernel in eight] == [*range(1, 9)]
    assert max(kernel["start_us"] for kernel in eight) < min(kernel["end_us"] for kernel in eight)
    elapsed = result.report["elapsed_us"]
    assert elapsed == max(kernel["end_us"] for kernel in result.kernels)
    assert elapsed < 0.7 * sum(kernel["time_us"] for kernel in result.kernels)
    assert f"to the end of the last: {elapsed:.2f} us" in result.stderr

    events = json.loads(file.read_text())["traceEvents"]
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    assert set(tracks.values()) == {*(f"Stream {i}" for i in range(9)), "Stream 1, branch 1"}
    for event, kernel in zip((e for e in events if e["ph"] == "X"), result.kernels, strict=True):
        assert tracks[event["tid"]].startswith(f"Stream {kernel['stream']}")
        assert event["ts"] == pytest.approx(kernel["start_us"], abs=1e-3)


@pytest.mark.parametrize("scene", ["kernels", "copies", "launches"])
def test_a_trace_and_its_copy_are_scheduled_as_the_program_was(cuda, scene):
    ppt, expected = cuda.ppt, placements(run(cuda, scene).kernels)
    trace = cuda.trace(STREAMS, scene)
    assert ppt.run("convert", "--app", trace, "--out", ppt.scratch / "copy").returncode == 0
    for app in (trace, ppt.scratch / "copy"):
        assert placements(ppt.kernels(app, "--launch", "stream", gpu="A100")) == expected


def test_a_sweep_counts_overlapping_time_once(cuda):
    trace, page = cuda.trace(STREAMS, "kernels"), cuda.ppt.scratch / "rows.csv"
    vary = ["--vary", "launch.concurrent_kernels=1,128", "--launch", "stream", "--csv", page]
    result = cuda.ppt.run("sweep", "--app", trace, "--config", "A100", *vary)
    assert result.returncode == 0, result.stderr
    elapsed = cuda.ppt.predict(trace, "--launch", "stream", gpu="A100")["elapsed_us"]
    fastest, slowest = map(float, re.findall(r"(?m)^A100 .* ([\d.]+)$", result.stdout))
    assert fastest == pytest.approx(elapsed, rel=0.05) and slowest > 1.5 * fastest


def test_the_kernels_of_an_accelsim_trace_overlap_as_their_streams_allow(ppt, accelsim_app):
    def kernels_in(*streams):
        app = ppt.scratch / "-".join(map(str, streams))
        app.mkdir()
        source = min(accelsim_app.rglob("kernel-1.traceg")).read_text()
        header = "".join(line for line in source.splitlines(True) if "cuda stream id" not in line)
        for number, stream in enumerate(streams, 1):
            (app / f"kernel-{number}.traceg").write_text(f"-cuda stream id = {stream}\n{header}")
        (app / "kernelslist.g").write_text("kernel-1.traceg\nkernel-2.traceg\n")
        options = ["--launch", "stream", "--set", "launch.gap=0us", "--set", "launch.stream=0us"]
        first, second = ppt.kernels(app, *options, gpu="A100")
        assert (first["stream"], second["stream"]) == streams
        shutil.rmtree(app)
        return second["start_us"] < first["end_us"]

    assert kernels_in(93825, 93841)
    assert not kernels_in(93825, 93825)
    assert not kernels_in(93825, 0)
