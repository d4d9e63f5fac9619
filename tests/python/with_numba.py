"""Numba's kernels run, as nvJitLink links them: optimised together with C++, and with the device runtime."""

import numpy as np
from numba import cuda

cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False

TWICE = 'extern "C" __device__ int twice(int *result, int x) { *result = 2 * x; return 0; }'
twice = cuda.declare_device("twice", "int32(int32)", link=cuda.CUSource(TWICE))


@cuda.jit
def share_of_total(data, total):
    index = cuda.grid(1)
    cuda.atomic.add(total, 0, twice(data[index]))
    cuda.cg.this_grid().sync()
    data[index] = total[0] - data[index]


stream = cuda.stream()
data = cuda.to_device(np.arange(96, dtype=np.int32), stream)
share_of_total[3, 32, stream](data, cuda.to_device(np.zeros(1, np.int32), stream))
result = data.copy_to_host(stream=stream)
stream.synchronize()
np.testing.assert_array_equal(result, 95 * 96 - np.arange(96))
cuda.close()
