"""PyCUDA's kernels run: from a cubin, and from separately compiled files that the driver links."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

KERNEL = """
__constant__ int offset;
__device__ int twice(int x);
extern "C" __global__ void reverse(int *data) {
    __shared__ int tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = twice(tile[63 - threadIdx.x]) + offset;
}
"""
TWICE = "__device__ int twice(int x) { return 2 * x; }"


def check(module):
    cuda.memcpy_htod(module.get_global("offset")[0], np.int32(5))
    data = np.arange(64, dtype=np.int32)
    module.get_function("reverse")(cuda.InOut(data), block=(64, 1, 1))
    np.testing.assert_array_equal(data, 2 * np.arange(64)[::-1] + 5)


def nvcc(name, source, *options):
    Path("source.cu").write_text(source)
    subprocess.run(["nvcc", "-arch=sm_90", *options, "source.cu", "-o", name], check=True)


check(SourceModule(KERNEL + TWICE, no_extern_c=True))

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    nvcc("kernel.cubin", KERNEL, "-rdc=true", "-cubin")
    nvcc("twice.o", TWICE, "-dc")
    subprocess.run(["ar", "rc", "twice.a", "twice.o"], check=True)
    for name, kind in [("twice.o", cuda.jit_input_type.OBJECT), ("twice.a", cuda.jit_input_type.LIBRARY)]:
        linker = cuda.Linker()
        linker.add_file("kernel.cubin", cuda.jit_input_type.CUBIN)
        linker.add_file(name, kind)
        check(linker.link_module())

    del os.environ["NVCC_APPEND_FLAGS"]
    nvcc("bare.cubin", KERNEL + TWICE, "-cubin")
    with np.testing.assert_raises_regex(cuda.Error, "no PTX.*-lineinfo"):
        cuda.module_from_buffer(Path("bare.cubin").read_bytes())
