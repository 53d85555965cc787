"""Runs under `ppt run`, and prints as JSON the nanoseconds that its CPU clock shows for calls."""

import ctypes
import json
import time
from ctypes import byref, c_float, c_int, c_int64, c_void_p

cudart = ctypes.CDLL("libcudart.so.13")
cublas = ctypes.CDLL("libcublas.so.13")
cudnn = ctypes.CDLL("libcudnn.so.9")
control = ctypes.CFUNCTYPE(None, c_int64) * 2
enter, leave = control.in_dll(ctypes.CDLL(None), "ppt_host_clock")


def timed(function, *arguments):
    start = time.thread_time_ns()
    assert not function(*arguments)
    return time.thread_time_ns() - start


def created(function, *arguments):
    made = c_void_p()
    assert function(byref(made), *arguments) == 0
    return made


def first_routine():
    """The stand-in builds its table of routines in this call."""
    handle, value = created(cublas.cublasCreate_v2), created(cudart.cudaMalloc, 4)
    return timed(cublas.cublasSscal_v2, handle, 1, byref(c_float(1)), value, 1)


def first_search():
    """The stand-in predicts each algorithm in this call."""
    handle = created(cudnn.cudnnCreate)
    settings = created(cudnn.cudnnCreateConvolutionDescriptor)
    x, w = created(cudnn.cudnnCreateTensorDescriptor), created(cudnn.cudnnCreateFilterDescriptor)
    assert cudnn.cudnnSetTensor4dDescriptor(x, 0, 0, 64, 256, 56, 56) == 0
    assert cudnn.cudnnSetFilter4dDescriptor(w, 0, 0, 256, 256, 3, 3) == 0
    assert cudnn.cudnnSetConvolution2dDescriptor(settings, 1, 1, 1, 1, 1, 1, 1, 0) == 0
    found = 1, byref(c_int()), ctypes.create_string_buffer(64)
    return timed(cudnn.cudnnFindConvolutionForwardAlgorithm, handle, x, w, settings, x, *found)


def within_a_call(function, *arguments):
    """As a library's stand-in does, it stops the clocks before it calls on."""
    enter(0)
    shown = timed(function, *arguments)
    leave(0)
    return shown


def host_function():
    shown = []
    work = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: shown.append(timed(sum, [0] * 10**6)))
    within_a_call(cudart.cudaLaunchHostFunc, None, work, None)
    return shown[0]


def descriptor():
    return within_a_call(cudnn.cudnnCreateTensorDescriptor, byref(c_void_p()))


cases = first_routine, first_search, host_function, descriptor
print(json.dumps({case.__name__: case() for case in cases}))
