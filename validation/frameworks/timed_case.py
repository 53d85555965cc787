"""A case of timed.py, and its random inputs."""

# mypy: disable-error-code="import-not-found"
import functools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

Call = Callable[[], Any]
TYPES = {
    "fp32": torch.float32,
    "tf32": torch.float32,
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp8": torch.float8_e4m3fn,
}
NOISE_ELEMENTS = 1 << 26


@dataclass(frozen=True)
class Case:
    make: Callable[..., Call]
    """Takes the parameters, makes the inputs, and returns the call that is timed"""
    parameters: dict[str, Any]

    def prepare(self) -> Call:
        in_tf32 = self.parameters["dtype"] == "tf32"
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = in_tf32
        torch.backends.cudnn.benchmark = False
        return self.make(**self.parameters)


def case(make: Callable[..., Call], dtype: str, **parameters: Any) -> Case:
    return Case(make, {"dtype": dtype, **parameters})


@functools.cache
def noise(dtype: Any) -> Any:
    return torch.randn(NOISE_ELEMENTS) if dtype == torch.float32 else noise(torch.float32).to(dtype)


def tensor(dtype: str, *shape: int) -> Any:
    """Normally distributed. It is drawn on the host, as --sample would not compute the values."""
    count = math.prod(shape)
    first = random.randint(0, NOISE_ELEMENTS - count)
    return noise(TYPES[dtype])[first : first + count].view(shape).cuda()


def image(dtype: str, layout: str, count: int, channels: int, side: int) -> Any:
    if layout == "NCHW":
        return tensor(dtype, count, channels, side, side)
    return tensor(dtype, count, side, side, channels).permute(0, 3, 1, 2)


def indices(count: int, limit: int) -> Any:
    return torch.randint(limit, (count,)).cuda()
