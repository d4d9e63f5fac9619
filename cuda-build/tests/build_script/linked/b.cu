#include "shared.cuh"

__device__ int counter = 7;
__constant__ int table[2] = {20, 30};

static __device__ int calls = 100;
static __device__ __noinline__ int offset(int x) { return x + 2; }

__device__ int scale(int x) { return twice(offset(x) + calls++); }
__device__ int Shape::sides() const { return 3; }

// Writes 'b' and 6.
extern "C" __global__ void second(int* out) {
    extern __shared__ __align__(16) char dynamic[];
    out[0] = "bb"[counter - 7];
    dynamic[threadIdx.x] = 6;
    __syncthreads();
    out[1] = dynamic[0];
    if (out[0] < 0) printf("second: %d\n", out[0]);
}
