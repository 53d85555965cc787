"""The cases of timed.py that call cuBLASLt or cuDNN."""

# mypy: disable-error-code="import-not-found"
from typing import Any

import torch
from timed_case import Call, case, image, tensor
from torch.nn import functional


def linear(dtype: str, activation: str, rows: int, inputs: int, outputs: int) -> Call:
    """The bias and the activation are the epilogue of one call of cuBLASLt."""
    values, weights = tensor(dtype, rows, inputs), tensor(dtype, outputs, inputs)
    bias = tensor("bf16" if dtype == "fp8" else dtype, outputs)
    if dtype == "fp8":
        scale = torch.ones(()).cuda()
        return lambda: torch._scaled_mm(
            values, weights.t(), scale, scale, bias=bias, out_dtype=torch.bfloat16
        )
    if activation == "none":
        return lambda: functional.linear(values, weights, bias)
    return lambda: torch._addmm_activation(bias, values, weights.t(), use_gelu=activation == "gelu")


def convolution(dtype: str, layout: str, computes: str, **sizes: int) -> Call:
    size, groups = sizes["filter"], sizes["groups"]
    values = image(dtype, layout, sizes["batch"], sizes["inputs"], sizes["side"])
    weights = image(dtype, layout, sizes["outputs"], sizes["inputs"] // groups, size)
    geometry = [sizes["stride"]] * 2, [size // 2] * 2, [1, 1], False, [0, 0], groups
    if computes == "output":
        return lambda: torch.convolution(values, weights, None, *geometry)
    side = (sizes["side"] - 1) // sizes["stride"] + 1
    gradient = image(dtype, layout, sizes["batch"], sizes["outputs"], side)
    wanted = [computes == "data_gradient", computes == "filter_gradient", False]
    backward = torch.ops.aten.convolution_backward
    return lambda: backward(gradient, values, weights, None, *geometry, wanted)


def tuned_convolution(**parameters: Any) -> Call:
    """PyTorch tries cuDNN's engines in the first call, and keeps the fastest."""
    torch.backends.cudnn.benchmark = True
    return convolution(**parameters)


def batch_norm(dtype: str, layout: str, mode: str, batch: int, channels: int, side: int) -> Call:
    values, gradient = (image(dtype, layout, batch, channels, side) for _ in range(2))
    running = [torch.ones(channels).cuda() for _ in range(2)]
    learned = [tensor("fp32", channels) for _ in range(2)]
    if mode != "backward":
        return lambda: functional.batch_norm(values, *running, *learned, mode == "training")
    inputs = [each.requires_grad_() for each in (values, *learned)]
    normed = functional.batch_norm(values, *running, *learned, True)
    return lambda: torch.autograd.grad(normed, inputs, gradient, retain_graph=True)


LINEAR_SHAPES = [
    {"rows": rows, "inputs": inputs, "outputs": outputs}
    for rows, inputs, outputs in [
        (16, 4096, 4096),
        (64, 4096, 14336),
        (256, 1024, 1024),
        (4096, 768, 3072),
        (2048, 3072, 768),
        (4096, 4096, 4096),
    ]
]
CONVOLUTION_SIZES = "batch", "inputs", "side", "outputs", "filter", "stride", "groups"
# Layers of ResNet-50, and a grouped one of ResNeXt-50.
CONVOLUTION_SHAPES = [
    dict(zip(CONVOLUTION_SIZES, sizes, strict=True))
    for sizes in [
        (32, 3, 224, 64, 7, 2, 1),
        (32, 64, 56, 64, 3, 1, 1),
        (32, 64, 56, 256, 1, 1, 1),
        (32, 128, 56, 128, 3, 2, 1),
        (32, 512, 7, 512, 3, 1, 1),
        (1, 256, 14, 256, 3, 1, 1),
        (32, 256, 28, 256, 3, 1, 32),
    ]
]
POINTWISE_SHAPES = [
    dict(zip(CONVOLUTION_SIZES, (32, inputs, side, outputs, 1, 1, 1), strict=True))
    for inputs, side, outputs in [(256, 56, 64), (128, 28, 512), (1024, 14, 256), (512, 7, 2048)]
]
PASSES = "output", "data_gradient", "filter_gradient"
GROUPS = {
    **{
        f"linear_{dtype}": [
            case(linear, dtype, activation="none", **shape) for shape in LINEAR_SHAPES
        ]
        for dtype in ("fp32", "tf32", "fp16", "bf16", "fp8")
    },
    "linear_activation": [
        case(linear, dtype, activation=activation, **shape)
        for dtype in ("tf32", "bf16")
        for activation in ("relu", "gelu")
        for shape in LINEAR_SHAPES[2:4]
    ],
    **{
        f"{make.__name__}_{dtype}": [
            case(make, dtype, layout=layout, computes=computes, **shape)
            for shape in CONVOLUTION_SHAPES
            for computes in PASSES
        ]
        for make in (convolution, tuned_convolution)
        for dtype, layout in [("fp32", "NCHW"), ("tf32", "NCHW"), ("fp16", "NHWC")]
    },
    "convolution_1x1": [
        case(convolution, dtype, layout="NCHW", computes=computes, **shape)
        for dtype in ("tf32", "fp16")
        for shape in POINTWISE_SHAPES
        for computes in PASSES
    ],
    "batch_norm": [
        case(batch_norm, dtype, layout=layout, mode=mode, batch=32, channels=channels, side=side)
        for dtype, layout in [("fp32", "NCHW"), ("fp16", "NHWC")]
        for channels, side in [(64, 112), (512, 28), (512, 7)]
        for mode in ("inference", "training", "backward")
    ],
}
