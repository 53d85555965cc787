"""The cases of timed.py that run PyTorch's own kernels."""

# mypy: disable-error-code="import-not-found"
import torch
from timed_case import Call, case, indices, tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

OF_A_MATRIX = {
    "gelu": functional.gelu,
    "silu": functional.silu,
    "to_fp16": lambda x: x.half(),
    "add_row": lambda x: x + x[0],
    "transpose": lambda x: x.t().contiguous(),
    "cat": lambda x: torch.cat(x.chunk(2, 1)[::-1], 1),
    "dropout": lambda x: functional.dropout(x, 0.1),
    "sum": lambda x: x.sum(),
    "sum_rows": lambda x: x.sum(1),
    "sum_columns": lambda x: x.sum(0),
    "argmax": lambda x: x.argmax(1),
    "var": lambda x: x.var(1),
    "cumsum": lambda x: x.cumsum(1),
    "softmax": lambda x: x.softmax(1),
    "log_softmax": lambda x: x.log_softmax(1),
    "layer_norm": lambda x: functional.layer_norm(x, x.shape[1:], x[0], x[1]),
    "rms_norm": lambda x: functional.rms_norm(x, x.shape[1:], x[0]),
}


def add(dtype: str, n: int) -> Call:
    left, right = tensor(dtype, n), tensor(dtype, n)
    return lambda: left + right


def unary(dtype: str, op: str, rows: int, columns: int) -> Call:
    values = tensor(dtype, rows, columns)
    return lambda: OF_A_MATRIX[op](values)


def layer_norm_backward(dtype: str, rows: int, columns: int) -> Call:
    shapes = (rows, columns), (columns,), (columns,)
    inputs = [tensor(dtype, *shape).requires_grad_() for shape in shapes]
    normed = functional.layer_norm(inputs[0], (columns,), *inputs[1:])
    gradient = tensor(dtype, rows, columns)
    return lambda: torch.autograd.grad(normed, inputs, gradient, retain_graph=True)


def embedding(dtype: str, words: int, width: int, tokens: int) -> Call:
    table, chosen = tensor(dtype, words, width), indices(tokens, words)
    return lambda: functional.embedding(chosen, table)


def attention(dtype: str, backend: str, causal: int, **sizes: int) -> Call:
    inputs = [
        tensor(dtype, sizes["batch"], sizes["heads"], sizes[length], sizes["width"])
        for length in ("queries", "keys", "keys")
    ]

    def call() -> None:
        functional.scaled_dot_product_attention(*inputs, is_causal=bool(causal))

    if backend == "default":
        return call

    def with_backend() -> None:
        with sdpa_kernel(getattr(SDPBackend, f"{backend.upper()}_ATTENTION")):
            call()

    return with_backend


ATTENTION_SHAPES = [
    {"causal": 0, "batch": 8, "heads": 12, "queries": 512, "keys": 512, "width": 64},
    {"causal": 1, "batch": 1, "heads": 16, "queries": 2048, "keys": 2048, "width": 128},
    {"causal": 0, "batch": 4, "heads": 32, "queries": 1, "keys": 1024, "width": 128},
]
GROUPS = {
    "elementwise": [
        *(case(add, "fp32", n=1 << power) for power in (12, 18, 20, 22, 24)),
        *(case(add, "bf16", n=1 << power) for power in (21, 25)),
        case(unary, "fp32", op="gelu", rows=4096, columns=3072),
        case(unary, "bf16", op="gelu", rows=4096, columns=4096),
        case(unary, "bf16", op="silu", rows=512, columns=4096),
        case(unary, "fp32", op="to_fp16", rows=4096, columns=4096),
        case(unary, "bf16", op="add_row", rows=4096, columns=4096),
        case(unary, "fp32", op="transpose", rows=4096, columns=2048),
        case(unary, "bf16", op="cat", rows=4096, columns=1024),
        case(unary, "bf16", op="dropout", rows=2048, columns=1024),
    ],
    "reduction": [
        case(unary, "fp32", op="sum", rows=256, columns=256),
        case(unary, "fp32", op="sum", rows=4096, columns=4096),
        case(unary, "fp32", op="sum_rows", rows=4096, columns=4096),
        case(unary, "bf16", op="sum_columns", rows=4096, columns=1024),
        case(unary, "bf16", op="argmax", rows=64, columns=32000),
        case(unary, "fp32", op="var", rows=4096, columns=768),
        case(unary, "fp32", op="cumsum", rows=1024, columns=1024),
    ],
    "softmax": [
        case(unary, "fp32", op="softmax", rows=16384, columns=128),
        case(unary, "fp32", op="softmax", rows=16384, columns=1024),
        case(unary, "bf16", op="softmax", rows=4096, columns=4096),
        case(unary, "fp32", op="softmax", rows=512, columns=32768),
        case(unary, "bf16", op="log_softmax", rows=64, columns=50257),
    ],
    "layer_norm": [
        case(unary, "bf16", op="layer_norm", rows=32, columns=4096),
        case(unary, "fp32", op="layer_norm", rows=4096, columns=768),
        case(unary, "bf16", op="layer_norm", rows=8192, columns=4096),
        case(unary, "bf16", op="rms_norm", rows=2048, columns=4096),
        case(layer_norm_backward, "fp32", rows=4096, columns=768),
    ],
    "embedding": [
        case(embedding, "fp32", words=30522, width=768, tokens=4096),
        case(embedding, "bf16", words=8192, width=4096, tokens=8192),
        case(embedding, "fp32", words=500000, width=32, tokens=65536),
    ],
    "attention": [
        *(case(attention, "bf16", backend="flash", **shape) for shape in ATTENTION_SHAPES),
        case(attention, "fp16", backend="efficient", **ATTENTION_SHAPES[0]),
        case(attention, "fp32", backend="efficient", **ATTENTION_SHAPES[0]),
    ],
    # A card may take cuDNN's attention here, which ppt lacks.
    "default_attention": [
        case(attention, "bf16", backend="default", **shape) for shape in ATTENTION_SHAPES
    ],
}
