"""Advice in the terminal, held against the prediction for the program that follows it."""

import re
from pathlib import Path

import pytest

WORKLOADS = Path(__file__).parents[2] / "validation/workloads"
FLAWS = Path(__file__).with_name("advice.cu")


def advice_in(text):
    """The kernel, its gains and the change, of each piece."""
    return re.findall(r"^  (\S+) \(id \d+\): (.*)\n    (.*)$", text, re.M)


def time_after(gain):
    return float(re.search(r"-> ([\d.]+) us", gain)[1])


def line_of(source, text):
    (number,) = [n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return f"{source.name}:{number}"


@pytest.mark.parametrize("isa", ["sass", "ptx"])
def test_only_the_unpacked_relu_is_told_to_coalesce(cuda, isa):
    source = WORKLOADS / "relu.cu"
    unpacked, packed = (
        cuda.run(source, "n=524288", f"variant={variant}", isa=isa)
        for variant in ("unpacked", "packed")
    )
    ((kernel, gain, change),) = advice_in(unpacked.stderr)
    # A lane's word lies 16 bytes from the next lane's: 32 x 16 bytes, in place of 32 x 4.
    waste = "(16 sectors a request where 4 would do)"
    assert kernel == "relu_unpacked"
    assert f"loads at {line_of(source, 'pairs[i] = reinterpret_cast')} {waste}" in change
    assert f"stores at {line_of(source, '= rectify(pairs[i])')} {waste}" in change
    assert time_after(gain) == pytest.approx(packed.kernels[0]["time_us"], rel=0.2)
    assert "Advice" not in packed.stderr


def test_the_gain_without_bank_conflicts_is_that_of_the_padded_transpose(ppt, accelsim_app):
    plain, padded = ppt.kernels(accelsim_app, "--kernel", "5-6")
    pieces = advice_in(ppt.run("--app", accelsim_app, "-c", "TITANV").stdout)
    ((_, gain, change),) = [piece for piece in pieces if piece[0].startswith("transpose")]
    assert "shared loads at PC 0x00a0 (32 wavefronts a request where 1 would do)" in change
    saved = plain["time_us"] - time_after(gain)
    assert saved == pytest.approx(plain["time_us"] - padded["time_us"], rel=0.2)


@pytest.mark.parametrize(
    ("flaw", "changed", "gpu", "words"),
    [
        ("loads", 1, "A100", f"strided loads at {line_of(FLAWS, 'x[thread() * stride]')} (32 "),
        ("stores", 1, "A100", f"strided stores at {line_of(FLAWS, 'y[thread() * stride]')} (32 "),
        ("rows", 1, "A100", f"strided loads at {line_of(FLAWS, 'i * column_step')} (32 "),
        ("banks", 1, "A100", f"shared loads at {line_of(FLAWS, '= tile[i][j]')} (32 wavefronts"),
        ("atomics", 1, "A100", f"atomics at {line_of(FLAWS, 'atomicAdd')} over more"),
        ("doubles", 1, "RTX3090", f", {line_of(FLAWS, 'sum * x + x')} and "),
        ("literal", 1, "RTX3090", f"in place of double at {line_of(FLAWS, 'Zero(0)')}"),
        ("constants", 1, "A100", f"read at {line_of(FLAWS, '+= weights')} to shared or global"),
        ("divergence", 1, "A100", "only 16 of a warp's lanes"),
        ("few", 864, "A100", "among 864 blocks of 256 threads in place of 16"),
        ("wave", 1, "A100", "among 216 blocks in place of 120"),
        ("local", 1, "A100", f"local memory at {line_of(FLAWS, 'table[i] = ')}"),
        # Six blocks share 164 KiB, in units of 128 B and less 1 KiB each that is reserved.
        ("shared", 26880, "A100", "12 warps resident on an SM in place of 8, with at most 26,880"),
        ("blocks", 256, "A100", "blocks of 256 threads in place of 32"),
        ("large", 512, "RTX3090", "blocks of 512 threads in place of 1024"),
    ],
)
def test_advice_predicts_the_time_of_the_changed_program(cuda, flaw, changed, gpu, words):
    choices = {"gpu": gpu, "options": ["--launch", "isolated"]}
    before, after = cuda.run(FLAWS, flaw, **choices), cuda.run(FLAWS, flaw, changed, **choices)
    (gain,) = [gain for _, gain, change in advice_in(before.stderr)[:2] if words in change]
    time = before.kernels[0]["time_us"]
    assert time - time_after(gain) == pytest.approx(time - after.kernels[0]["time_us"], rel=0.2)


@pytest.mark.parametrize("loop", ["chase", "filter", "running_sums"])
def test_trips_that_depend_on_each_other_are_not_shared_out(cuda, loop):
    kinds = {advice["kind"] for advice in cuda.run(FLAWS, loop).kernels[0]["advice"]}
    assert not kinds & {"more_blocks", "more_work"}


def test_coalescing_spares_the_write_backs_of_an_earlier_kernel(cuda):
    before, after = (
        cuda.run(FLAWS, "after_stores", changed, gpu="RTX3090").kernels[1] for changed in (0, 1)
    )
    assert before["advice"][0]["time_us"] == pytest.approx(after["time_us"], rel=0.3)


def test_a_launch_without_the_flaw_does_not_get_the_slowest_ones_advice(cuda):
    strided_launch, plain = cuda.run(FLAWS, "both_strides").kernels
    assert strided_launch["advice"] and not plain["advice"] and plain["floor_us"] is None


def test_the_floor_counts_every_word_of_rows_that_threads_walk(cuda):
    rows, columns = (
        cuda.run(FLAWS, "rows", changed, options=["--launch", "isolated"]).kernels[0]
        for changed in (0, 1)
    )
    assert rows["floor_us"] == pytest.approx(columns["floor_us"], rel=0.02)


def test_a_kernel_whose_loads_are_mostly_shared_is_not_said_to_be_limited_by_l1(cuda):
    options = ["--sample", "--launch", "isolated"]
    source = WORKLOADS / "convolution.cu"
    (kernel,) = cuda.run(source, "n=1024", "check=0", gpu="RTX3090", options=options).kernels
    assert kernel["memory"]["shared_requests"] > 20 * kernel["memory"]["read_requests"]
    assert kernel["bottleneck"] == "shared_bandwidth"
    assert kernel["utilisation"]["l1_bandwidth"] < 0.1 < kernel["utilisation"]["shared_bandwidth"]


def test_gpus_stand_side_by_side(ppt, accelsim_app):
    def gains(*gpus):
        configs = [word for gpu in gpus for word in ("--config", gpu)]
        return advice_in(ppt.run("--app", accelsim_app, *configs).stdout)[0][1]

    assert gains("TITANV", "T4") == f"TITANV {gains('TITANV')} | T4 {gains('T4')}"


def strided(length):
    """A chain of loads, with 128 bytes from lane to lane."""
    return ["ffffffff 1 R2 LDG.E 1 R2 4 1 0x7f1000000000 128"] * length


@pytest.mark.parametrize("launch", ["isolated", "stream"])
def test_advice_is_on_each_kernels_slowest_launch_for_any_ranks(ppt, one_warp_app, launch):
    # 37 is prime, so the lengths are 10 to 360 in a mixed order. Twelve kernels have three each.
    app = one_warp_app([(f"k{n % 12}", strided(n * 11 % 37 * 10)) for n in range(1, 37)])
    command = ["--app", app, "--config", "V100", "--launch", launch]
    alone = ppt.run(*command, "--threads", 1).stdout
    assert ppt.run(*command, "--threads", 2, ranks=3).stdout == alone
    pieces = re.findall(r"^  k(\d+) \(id (\d+)\)", alone, re.M)
    assert len(pieces) == 5
    for name, number in pieces:
        launches = [n for n in range(1, 37) if n % 12 == int(name)]
        assert int(number) == max(launches, key=lambda n: n * 11 % 37)


def test_a_long_kernel_gets_its_gain_in_the_terminal_and_in_json(ppt, one_warp_app):
    app = one_warp_app([("k", strided(120_000))])
    (_, gain, change), *_ = advice_in(ppt.run("--app", app, "--config", "V100").stdout)
    (kernel,) = ppt.kernels(app, gpu="V100")
    advice = kernel["advice"][0]
    assert (advice["kind"], advice["text"]) == ("coalesce", change)
    assert advice["time_us"] == pytest.approx(time_after(gain), abs=0.005)
    assert kernel["floor_us"] < advice["time_us"] < kernel["time_us"]


def test_no_advice_leaves_the_prediction_as_it_is(ppt, accelsim_app):
    advised, plain = ppt.kernels(accelsim_app), ppt.kernels(accelsim_app, "--no-advice")
    assert any(kernel["advice"] for kernel in advised)
    assert [kernel | {"advice": [], "floor_us": None} for kernel in advised] == plain


def test_a_line_in_cudas_headers_gives_way_to_the_users_own(cuda):
    source = """#include <cuda/pipeline>
        __global__ void stage(const float* x, float* y) {
          __shared__ float tile[256];
          const int i = blockIdx.x * 256 + threadIdx.x;
          auto pipeline = cuda::make_pipeline();
          cuda::memcpy_async(&tile[threadIdx.x], &x[i * 32], cuda::aligned_size_t<4>(4), pipeline);
          pipeline.producer_commit();
          pipeline.consumer_wait();
          y[i] = tile[threadIdx.x];
        }
        int main() { float* x; cudaMalloc(&x, 1 << 26); stage<<<1024, 256>>>(x, x + (1 << 23)); }"""
    advice = cuda.run(source).kernels[0]["advice"][0]
    assert (advice["kind"], advice["lines"]) == ("coalesce", [6])
    assert advice["files"][0].endswith("program.cu")


def test_the_floor_of_a_copy_is_its_bytes_through_dram(cuda):
    options = ["--launch", "isolated", "--set", "l2.size=1MiB"]
    strided_copy, plain = (
        cuda.run(FLAWS, "loads", changed, options=options).kernels[0] for changed in (0, 1)
    )
    assert strided_copy["time_us"] > 3 * plain["time_us"]
    assert 0.7 * plain["time_us"] < strided_copy["floor_us"] < plain["time_us"]


class TestAdviceOnTheProgram:
    source = Path(__file__).with_name("program_advice.cu")

    @pytest.mark.parametrize("kind", ["graph", "fuse", "overlap_copies"])
    def test_it_predicts_the_time_of_the_changed_program(self, cuda, kind):
        before, after = (cuda.run(self.source, kind, changed).report for changed in (0, 1))
        (advice,) = [one for one in before["advice"] if one["kind"] == kind]
        saved = before["elapsed_us"] - after["elapsed_us"]
        assert before["elapsed_us"] - advice["elapsed_us"] == pytest.approx(saved, rel=0.3)
        assert kind not in [one["kind"] for one in after["advice"]]
