"""Prefetches, eviction hints and access-policy windows: none stops a program, and some act."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "hints.cu"
AMPERE = {"gpu": "A100", "arch": "sm_80"}
HOPPER = {"gpu": "H100", "arch": "sm_90"}
SMALL_L2 = ["--set", "l2.size=1 MiB", "--set", "dram.access_size=32 B"]


def kernels_of(cuda, case, **choices):
    result = cuda.run(SOURCE, case, **choices)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
    return result.kernels


@pytest.mark.parametrize("isa", ["sass", "ptx"])
@pytest.mark.parametrize("target", [AMPERE, HOPPER], ids=["sm_80", "sm_90"])
def test_every_kind_of_hint_runs(cuda, target, isa):
    kernels_of(cuda, "instructions", isa=isa, **target)


@pytest.mark.parametrize("isa", ["sass", "ptx"])
def test_a_prefetch_brings_its_whole_line_to_the_cache_that_it_names(cuda, isa):
    kernels = kernels_of(cuda, "prefetches", isa=isa, options=SMALL_L2)
    memory = [kernel["memory"] for kernel in kernels]
    assert [one["dram_read_sectors"] for one in memory] == [32, 4 * 32, 4 * 32]
    assert [one["l1_hit_rate"] for one in memory] == [0, 1, 0]
    # The prefetch into L2 misses once in each line, and the load then hits.
    assert memory[2]["l2_hit_rate"] == 0.5


def test_streams_keep_and_copy_their_attributes(cuda):
    kernels_of(cuda, "attributes")


@pytest.mark.parametrize("way", ["run", "sample", "trace"])
def test_a_window_keeps_its_table_in_l2_until_a_reset(cuda, ppt, way):
    if way == "trace":
        kernels = ppt.kernels(
            cuda.trace(SOURCE, "windows"), *SMALL_L2, "--launch", "stream", gpu="A100"
        )
    else:
        kernels = kernels_of(cuda, "windows", options=SMALL_L2 + ["--sample"] * (way == "sample"))
    # The 16,384 streamed lines always miss. The first launch that may keep the table's 2,048 lines
    # still has to read them, and the last window keeps half.
    of_table = [kernel["memory"]["dram_read_sectors"] - 16384 for kernel in kernels]
    assert of_table == pytest.approx([2048, 2048, 2048, 0, 0, 0, 2048, 1024], abs=20)


def test_a_part_of_l2_is_set_aside_from_the_start(cuda):
    # Three sixteenths of 1 MiB hold the window's half of the table.
    kernels = kernels_of(cuda, "window_with_no_limit", options=SMALL_L2)
    assert [kernel["memory"]["dram_read_sectors"] - 16384 for kernel in kernels] == [2048, 1024]
