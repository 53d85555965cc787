"""The cases of timed.py that are small models."""

# mypy: disable-error-code="import-not-found"
from typing import Any

import torch
from timed_case import TYPES, Call, case, image, tensor
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel


def step(forward: Any, layers: Any, values: Any, mode: str) -> Call:
    """Training is a forward and a backward pass, with no optimiser."""
    layers.cuda().train(mode == "training")
    if mode == "inference":
        layers.requires_grad_(False)
        return lambda: forward(values)
    gradient = values.clone()
    return lambda: torch.autograd.grad(forward(values), list(layers.parameters()), gradient)


def mlp(dtype: str, mode: str, batch: int) -> Call:
    layers = nn.Sequential(
        nn.Linear(1024, 4096), nn.ReLU(), nn.Linear(4096, 4096), nn.ReLU(), nn.Linear(4096, 1024)
    ).to(TYPES[dtype])
    return step(layers, layers, tensor(dtype, batch, 1024), mode)


def transformer_block(dtype: str, mode: str, batch: int, tokens: int) -> Call:
    """One of GPT-2's."""
    width, heads = 768, 12
    before = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
    after = nn.Linear(width, width)
    feed_forward = nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
    )

    def forward(values: Any) -> Any:
        parts = before(values).view(batch, tokens, 3, heads, -1).permute(2, 0, 3, 1, 4)
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            attended = functional.scaled_dot_product_attention(*parts, is_causal=True)
        values = values + after(attended.transpose(1, 2).flatten(2))
        return values + feed_forward(values)

    layers = nn.ModuleList([before, after, feed_forward]).to(TYPES[dtype])
    return step(forward, layers, tensor(dtype, batch, tokens, width), mode)


def residual_block(dtype: str, mode: str, batch: int) -> Call:
    """One of ResNet-18's."""
    channels, side = 128, 28

    def normed_convolution() -> list[Any]:
        return [nn.Conv2d(channels, channels, 3, padding=1, bias=False), nn.BatchNorm2d(channels)]

    layers = nn.Sequential(*normed_convolution(), nn.ReLU(), *normed_convolution())
    values = image(dtype, "NCHW", batch, channels, side)
    return step(lambda x: (x + layers(x)).relu(), layers, values, mode)


GROUPS = {
    "model": [
        case(mlp, "bf16", mode="inference", batch=16),
        case(mlp, "fp32", mode="inference", batch=1024),
        case(mlp, "bf16", mode="training", batch=2048),
        case(transformer_block, "bf16", mode="inference", batch=1, tokens=128),
        case(transformer_block, "bf16", mode="inference", batch=8, tokens=1024),
        case(transformer_block, "bf16", mode="training", batch=4, tokens=512),
        case(residual_block, "tf32", mode="inference", batch=1),
        case(residual_block, "tf32", mode="inference", batch=64),
        case(residual_block, "tf32", mode="training", batch=64),
    ]
}
