"""Bulk copies and tensor maps, from machine code and from PTX."""

import json
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "bulk_copies.cu"
CASES = re.findall(r"^CASE\((?!reported_)(\w+)\)", SOURCE.read_text(), re.MULTILINE)
ARCHITECTURES = {"H100": "90a", "B200": "100a"}
COLD = ["--launch", "isolated"]
TILE_SECTORS = 64 * 128 // 32
each_isa = pytest.mark.parametrize("isa", ["sass", "ptx"])


def target(gpu):
    flags = ["-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]".format(ARCHITECTURES[gpu])]
    return {"gpu": gpu, "arch": None, "flags": flags}


def run(cuda, case, status=0, gpu="H100", **choices):
    return cuda.run_case(SOURCE, case, status, **target(gpu), **choices)


@each_isa
@pytest.mark.parametrize(
    ("gpu", "claim"),
    [("B200", case) for case in CASES]
    + [("H100", case) for case in CASES if not case.startswith("blackwell_")],
)
def test_that(cuda, gpu, claim, isa):
    assert "out of bounds" not in run(cuda, claim, gpu=gpu, isa=isa).stderr


@each_isa
def test_a_boxs_sectors_pass_l2_in_a_run_and_from_its_trace(cuda, ppt, isa):
    result = run(cuda, "reported_small_walk", isa=isa, options=COLD)
    kernel = result.kernels[0]
    assert kernel["memory"]["dram_read_sectors"] == 4 * 8 * TILE_SECTORS
    assert kernel["memory"]["l2_write_sectors"] == 4 * TILE_SECTORS
    assert not result.report["warnings"]
    folder = cuda.trace(SOURCE, "reported_small_walk", isa=isa, **target("H100"))
    traced = ppt.kernels(folder, *COLD, gpu="H100")[0]
    assert (traced["cycles"], traced["memory"]) == (kernel["cycles"], kernel["memory"])
    counts = json.loads(ppt.run("count", "--app", folder, "--json", "-").stdout)["kernels"][0]
    assert counts["async"] > 0 and counts["async_bytes"] is None


@each_isa
def test_a_prefetch_brings_its_lines_to_l2_if_they_exist(cuda, isa):
    kernel = run(cuda, "reported_prefetches", isa=isa, options=COLD).kernels[0]
    assert kernel["memory"]["dram_read_sectors"] == (128 * 16 + 1024) / 32


def test_a_store_that_all_lanes_repeat_is_one_in_ptx_too(cuda):
    source = """
    __device__ __align__(16) char to[1024];
    __global__ void store() {
      __shared__ __align__(16) char from[1024];
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 1024;"
                   ::"l"(__cvta_generic_to_global(to)), "l"(__cvta_generic_to_shared(from)));
    }
    int main() { store<<<1, 32>>>(); }"""
    (kernel,) = cuda.run(source, gpu="H100", arch="sm_90", isa="ptx").kernels
    assert kernel["memory"]["write_sectors"] == 1024 // 32


def test_a_copy_faults_managed_pages_in(cuda):
    kernel = run(cuda, "reported_managed_walk").kernels[0]
    assert kernel["memory"]["migrated_bytes"] == 4 * 64 * TILE_SECTORS * 32


@each_isa
def test_a_sample_skims_copies_and_marks_what_they_did_not_store(cuda, isa):
    options = ["--sample", "--set", "sms=32", "--set", "l2.size=1MiB"]
    *walks, look_up = run(cuda, "reported_large_walk", isa=isa, options=options).kernels
    for walk in walks:
        assert walk["memory"]["dram_read_sectors"] == pytest.approx(
            2048 * 256 * TILE_SECTORS, rel=0.01
        )
    assert any("from their first trips" in note for note in walks[0]["notes"])
    assert any("the same launch" in note for note in walks[-1]["notes"])
    assert look_up["depends_on_uncomputed"]


def test_the_driver_names_the_rule_that_a_map_breaks(cuda):
    errors = run(cuda, "reported_refusals").stderr
    for rule in ["globalStrides", "globalDim", "multiple of 16 bytes", "swizzle", "must fit an"]:
        assert rule in errors


@each_isa
def test_a_copy_that_a_gpu_would_refuse_stops_the_kernel(cuda, isa):
    errors = run(cuda, "reported_faults", 1, isa=isa).stderr
    for reason in [
        "it is for 2 dimensions, and its tensor map has 1",
        "its innermost coordinate, 3, is not at a multiple of 16 bytes",
        "is no multiple of 128",
        "reaches past the block's shared memory",
        "is in no allocation",
    ]:
        assert reason in errors


TO_ANY_BLOCK = r"""
#include <cstdio>
__global__ void __cluster_dims__(2) load(const char* from, int partner) {
  __shared__ alignas(128) char tile[256];
  asm volatile("{.reg .b32 to; mapa.shared::cluster.u32 to, %0, %1;"
               "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [to], [%2], 16, [to + 128];}"
               ::"r"(unsigned(__cvta_generic_to_shared(tile))), "r"(blockIdx.x ^ partner),
               "l"(from));
}
int main() {
  char* from;
  cudaMalloc(&from, 16);
  for (int partner = 0; partner < 2; ++partner) {
    load<<<2, 1>>>(from, partner);
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  }
}
"""


def test_sm_120s_machine_code_loads_only_into_its_own_block(cuda):
    result = cuda.run(TO_ANY_BLOCK, gpu="RTX5090", arch="sm_120")
    assert result.stdout.split() == ["cudaSuccess", "cudaErrorIllegalInstruction"]
    assert "copies to another block run only with --ptx" in result.stderr
    result = cuda.run(TO_ANY_BLOCK, gpu="RTX5090", arch="sm_120", isa="ptx")
    assert result.stdout.split() == ["cudaSuccess"] * 2
