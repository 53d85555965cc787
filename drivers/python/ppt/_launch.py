import json
import numbers
import operator
from collections.abc import Iterable, Sequence
from typing import Any

from ppt import _native
from ppt._display import Kernel
from ppt._gpu import Gpu, as_gpu
from ppt._values import Isa, Launch, Path, options_of, threads_of


def _shape(name: str, given: int | Sequence[int]) -> list[int]:
    """The device checks the sizes against the GPU's limits."""
    sizes = [operator.index(size) for size in (given if isinstance(given, Iterable) else [given])]
    if not 1 <= len(sizes) <= 3 or not all(1 <= size < 2**32 for size in sizes):
        raise _native.Error(f"{name}: found {given}, expected one to three positive 32-bit sizes")
    return [*sizes, 1, 1][:3]


def _argument(index: int, value: Any) -> bytes | int | float | memoryview:
    if value is None:
        return 0
    if isinstance(value, bytes):
        return value
    if isinstance(value, numbers.Integral):
        if not -(2**63) <= int(value) < 2**64:
            raise _native.Error(f"args[{index}]: the integer does not fit 64 bits")
        return int(value)
    if isinstance(value, numbers.Real) and getattr(value, "itemsize", 8) > 2:
        return float(value)
    try:
        view = memoryview(value)
    except TypeError:
        kind = type(value).__name__
        raise TypeError(f"args[{index}]: found a {kind}, expected an array or a number") from None
    if view.ndim == 0 and view.readonly:  # a NumPy scalar, such as a half or a record
        return view.tobytes()
    if not view.contiguous or view.format == "O":
        raise _native.Error(f"args[{index}]: expected plain data in one piece; pass a copy")
    return view


def launch(
    ptx: str,
    grid: int | Sequence[int],
    block: int | Sequence[int],
    args: Iterable[Any] = (),
    *,
    gpu: Path | Gpu = "A100",
    kernel: str | None = None,
    shared: int = 0,
    registers: int | None = None,
    cluster: int | Sequence[int] | None = None,
    carveout: int | None = None,
    isa: Isa = "ptx",
    granularity: int = 2,
    launch: Launch = "isolated",
    strict: bool = False,
    advice: bool = True,
    threads: int | None = None,
) -> dict[str, Any]:
    """Runs a kernel from the text of its PTX on the CPU, and returns its prediction.

    Arrays among `args` are passed as pointers, and hold the kernel's results afterwards. The
    prediction is one of `predict`'s kernels, with `gpu`, `warnings` and the printed `output`.
    Raises Error if the launch is impossible or the kernel faults; no array has changed then.
    """
    if not 0 <= shared < 2**32 or not (registers is None or 0 < registers < 2**24):
        raise _native.Error(f"shared={shared} or registers={registers} is out of range")
    if carveout is not None and not 0 <= carveout <= 100:
        raise _native.Error(f"carveout: found {carveout}, expected a percentage from 0 to 100")
    gpu = as_gpu(gpu)
    text, output = _native.launch(
        ptx,
        kernel or "",
        _shape("grid", grid),
        _shape("block", block),
        [_argument(index, value) for index, value in enumerate(args)],
        shared,
        registers,
        None if cluster is None else _shape("cluster", cluster),
        carveout,
        gpu._loaded,
        options_of(isa=isa, granularity=granularity, launch=launch, strict=strict),
        threads_of(threads),
        advice,
    )
    report = json.loads(text)
    more = {
        "gpu": gpu.name,
        "warnings": report["warnings"],
        "output": output.decode(errors="replace"),
    }
    return Kernel(report["kernels"][0], **more)


def numba_array(array: Any) -> list[Any]:
    """The arguments that stand for one NumPy array in a kernel that Numba compiled."""
    return [None, None, array.size, array.itemsize, array, *array.shape, *array.strides]
