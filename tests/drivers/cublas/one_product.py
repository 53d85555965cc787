"""Runs under `ppt run`, and multiplies two square matrices of the order that is given."""

import ctypes
import sys

cudart, cublas = ctypes.CDLL("libcudart.so.13"), ctypes.CDLL("libcublas.so.13")
order = int(sys.argv[1])
handle, factor, product = (ctypes.c_void_p() for _ in range(3))
assert cublas.cublasCreate_v2(ctypes.byref(handle)) == 0
for matrix in (factor, product):
    assert cudart.cudaMalloc(ctypes.byref(matrix), ctypes.c_size_t(4 * order * order)) == 0
one = ctypes.byref(ctypes.c_float(1))
shape = (0, 0, order, order, order)
operands = (one, factor, order, factor, order, one, product, order)
assert cublas.cublasSgemm_v2(handle, *shape, *operands) == 0
