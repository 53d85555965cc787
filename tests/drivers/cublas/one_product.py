"""Runs under `ppt run`. Each argument is JSON for `product`, whose status and result it prints."""

import ctypes
import json
import sys

import numpy as np

cudart = ctypes.CDLL("libcudart.so.13")
cublas = ctypes.CDLL("libcublas.so.13")
TYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "H": np.float16}
DATA_TYPES = {"S": 0, "D": 1, "H": 2}


def matrix(type, order, first):
    pointer, size = ctypes.c_void_p(), order * order * np.dtype(type).itemsize
    assert cudart.cudaMallocManaged(ctypes.byref(pointer), ctypes.c_size_t(size), 1) == 0
    values = np.frombuffer((ctypes.c_char * size).from_address(pointer.value), type)
    values[0] = first
    return values


def product(routine, n=1, x=1, compute=68, algorithm=-1, **settings):
    """A starts with x, and B with 1. `settings` name the handle's, as in MathMode=3."""
    handle = ctypes.c_void_p()
    assert cublas.cublasCreate_v2(ctypes.byref(handle)) == 0
    for name, value in settings.items():
        if status := getattr(cublas, f"cublasSet{name}")(handle, value):
            return status, None
        read = ctypes.c_int(-1)
        assert getattr(cublas, f"cublasGet{name}")(handle, ctypes.byref(read)) == 0
        assert read.value == value
    letter, stem = routine[0], routine[1:]
    type = TYPES[letter]
    a, b, c = (matrix(type, n, first) for first in (x * 1j if letter == "C" else x, 1, 0))
    one, zero = np.array([1, 0], np.float32 if routine == "HGemmEx" else type).reshape(2, 1)
    gemm = [0, 0, n, n, n, one, a, n, b, n, zero, c, n]
    rest = DATA_TYPES.get(letter), n
    name, words = {
        "gemm": (routine if letter == "H" else routine + "_v2", gemm),
        "gemm3m": (routine, gemm),
        "GemmEx": (stem, [*gemm[:7], *rest, b, *rest, zero, c, *rest, compute, algorithm]),
        "symm": (routine + "_v2", [0, 0, n, n, *gemm[5:]]),
        "syrkx": (routine, [0, 0, n, n, *gemm[5:]]),
        "gemv": (routine + "_v2", [0, n, n, one, a, n, b, 1, zero, c, 1]),
    }[stem]
    words = [word.ctypes.data if isinstance(word, np.ndarray) else word for word in words]
    status = getattr(cublas, "cublas" + name)(handle, *map(ctypes.c_int64, words))
    return status, float(c[0].imag if letter == "C" else c[0])


print(json.dumps([product(**json.loads(argument)) for argument in sys.argv[1:]]))
