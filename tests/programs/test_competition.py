"""Blocks and warps that compete take the time that they would on a GPU; see competition.cu."""

from pathlib import Path

import pytest
from targets import on

SOURCE = Path(__file__).with_name("competition.cu")

pytestmark = on("ptx", "sm_80")


def run(cuda, group, *options, sms=4):
    result = cuda.run(SOURCE, group, options=["--set", f"sms={sms}", *options])
    assert result.returncode == 0 and result.stdout.endswith("ok\n"), result.stdout + result.stderr
    return result


def cycles(result):
    return [kernel["cycles"] for kernel in result.kernels]


def atomics(kernel):
    return kernel["memory"]["atomic_requests"]


@pytest.mark.parametrize("worker", ["block", "warp", "thread", "shared"])
def test_tasks_drawn_from_a_queue_take_as_long_as_tasks_dealt_out(each_target, worker):
    # Each draw adds a trip to L2 to a task of about 1,800 cycles. The bound is for the A100's trip.
    dealt, drawn, *uneven = cycles(
        run(each_target, worker, "--set", "l2.latency=206cycles", sms=16)
    )
    assert drawn == pytest.approx(dealt, rel=0.25)
    if uneven:
        # Dealt out, all long tasks go to a quarter of the workers. A queue evens them out.
        assert uneven[0] > 2 * dealt
        assert uneven[1] == pytest.approx(drawn, rel=0.25)


@pytest.mark.parametrize("granularity", [2, 3])
def test_each_round_of_a_compare_and_swap_has_one_winner(each_target, granularity):
    result = run(each_target, "swap", "--granularity", granularity, sms=12)
    added, swapped, counted = result.kernels
    resident = 12 * swapped["occupancy"]["blocks_per_sm"]
    assert swapped["cycles"] > resident / 2 * (added["cycles"] - added["cycle_stack"]["launch"])
    # 384 rounds in which the 4 warps of all resident blocks try, but the last rounds thin out.
    tries = (384 - resident / 2) * resident * 4
    assert atomics(swapped) == pytest.approx(tries, rel=0.2)
    assert int(result.stdout.split()[0]) == pytest.approx(tries, rel=0.2)
    assert swapped["cycles"] == pytest.approx(counted["cycles"], rel=0.2)


def test_a_lock_lets_one_critical_section_run_at_a_time(each_target):
    result = run(each_target, "lock")
    alone, by_warp, counted, by_thread, by_ticket, few_alone, in_shared = cycles(result)
    # Each handing over adds a trip or two to L2 to a section that has two fences and 400 steps.
    for locked in (by_warp, counted, by_thread, by_ticket):
        assert 0.9 * alone < locked < 1.5 * alone
    assert 0.9 * few_alone < in_shared < 1.5 * few_alone

    # Tries that are not run are in the trace all the same. Each of the 64 warps also unlocks,
    # and adds its count: by a reduction before sm_90, and by an atomic from there on.
    tries = int(result.stdout.split()[0])
    counting = result.kernels[2]
    assert atomics(counting) + counting["memory"]["reduction_requests"] == tries + 2 * 64
    assert atomics(result.kernels[1]) == pytest.approx(tries, rel=0.1)


@pytest.mark.parametrize("group", ["warp", "shared", "lock"])
def test_a_contest_ends_the_same_on_any_number_of_threads(each_target, group):
    def outcome(threads):
        result = run(each_target, group, "--threads", threads)
        return result.stdout, [(kernel["cycles"], kernel["memory"]) for kernel in result.kernels]

    assert outcome(1) == outcome(3)
