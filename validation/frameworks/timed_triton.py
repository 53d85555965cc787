"""The cases of timed.py that are Triton's kernels."""

# mypy: disable-error-code="import-not-found, no-untyped-def, untyped-decorator"
import torch
import triton
import triton.language as tl
from timed_case import Call, case, tensor


@triton.jit
def add_kernel(left, right, out, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    tl.store(out + at, tl.load(left + at, inside) + tl.load(right + at, inside), inside)


@triton.jit
def softmax_kernel(rows, out, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + column
    values = tl.load(rows + at, column < width, other=-float("inf")).to(tl.float32)
    powers = tl.exp(values - tl.max(values))
    tl.store(out + at, powers / tl.sum(powers), column < width)


@triton.jit
def matmul_kernel(left, right, out, n, k, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    """The tile of M x N x K has to divide the matrices."""
    row = tl.program_id(0) * M + tl.arange(0, M)[:, None]
    column = tl.program_id(1) * N + tl.arange(0, N)[None, :]
    left += row * k + tl.arange(0, K)[None, :]
    right += tl.arange(0, K)[:, None] * n + column
    total = tl.zeros((M, N), tl.float32)
    for _ in range(0, k, K):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += K
        right += K * n
    tl.store(out + row * n + column, total)


def add(dtype: str, n: int) -> Call:
    left, right = tensor(dtype, n), tensor(dtype, n)
    out = torch.empty_like(left)
    return lambda: add_kernel[(triton.cdiv(n, 1024),)](left, right, out, n, 1024)


def softmax(dtype: str, rows: int, columns: int) -> Call:
    values = tensor(dtype, rows, columns)
    out = torch.empty_like(values)
    block = triton.next_power_of_2(columns)
    return lambda: softmax_kernel[(rows,)](values, out, columns, block, num_warps=8)


def matmul(dtype: str, shape: str, tile: str, warps: int, stages: int) -> Call:
    m, n, k = map(int, shape.split("x"))
    sides = [int(side) for side in tile.split("x")]
    left, right = tensor(dtype, m, k), tensor(dtype, k, n)
    out = left.new_empty(m, n)
    launch = matmul_kernel[(m // sides[0], n // sides[1])]
    return lambda: launch(left, right, out, n, k, *sides, num_warps=warps, num_stages=stages)


CONFIGURATIONS = [
    {"tile": tile, "warps": warps, "stages": stages}
    for tile, warps, stages in [
        ("32x32x32", 2, 2),
        ("32x64x32", 2, 5),
        ("64x32x32", 2, 5),
        ("64x64x64", 4, 4),
        ("64x128x32", 4, 4),
        ("128x64x64", 4, 4),
        ("64x256x32", 4, 4),
        ("128x128x32", 4, 4),
        ("128x128x64", 4, 1),
        ("128x128x64", 8, 3),
        ("128x256x64", 8, 3),
        ("256x128x64", 8, 4),
    ]
]
GROUPS = {
    "triton": [
        *(case(add, "fp32", n=1 << power) for power in (16, 20, 24)),
        case(softmax, "fp32", rows=4096, columns=781),
        case(softmax, "fp32", rows=4096, columns=4096),
        case(softmax, "bf16", rows=2048, columns=16384),
    ],
    "triton_matmul": [
        case(matmul, "fp16", shape=shape, **configuration)
        for shape in ("512x512x512", "256x4096x4096", "2048x2048x2048")
        for configuration in CONFIGURATIONS
    ],
}
