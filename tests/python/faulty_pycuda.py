"""Has a race between lines 4 and 5 of its kernel.cu, and leaves a context pushed."""

import numpy as np
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

KERNEL = """__global__ void reverse(int *data) {
    __shared__ int tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    data[threadIdx.x] = tile[63 - threadIdx.x];
}"""


def forgets_to_pop():
    return cuda.Device(0).make_context()


cuda.init()
context = forgets_to_pop()
SourceModule(KERNEL).get_function("reverse")(cuda.InOut(np.zeros(64, np.int32)), block=(64, 1, 1))
