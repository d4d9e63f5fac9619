// Every conformance kernel. Each header has its tests in the Rust file of the same name.
#define KERNEL extern "C" __global__ void

__device__ inline unsigned global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

#include "arithmetic.cuh"
#include "calls.cuh"
#include "cooperation.cuh"
#include "faults.cuh"
#include "memory.cuh"
#include "tensor.cuh"
