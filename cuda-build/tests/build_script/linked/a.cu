#include "shared.cuh"

static __device__ int calls = 10;
static __device__ __noinline__ int offset(int x) { return x + 1; }

// These need the addresses of what the next file defines.
__device__ int* counter_address = &counter;
__device__ int (*operation)(int) = scale;

struct Square : Shape {
    __device__ int sides() const override { return 4; }
};
__device__ __noinline__ int sides_of(const Shape& shape) { return shape.sides(); }

// Writes 208, 210, 7, 30, 10, 43, 'a' and 5.
extern "C" __global__ void first(int* out) {
    extern __shared__ char dynamic[];
    out[0] = scale(offset(1));
    out[1] = operation(twice(1));
    out[2] = *counter_address;
    out[3] = table[1];
    out[4] = calls++;
    out[5] = 10 * sides_of(Square()) + sides_of(Shape());
    out[6] = "aa"[out[2] - 7];
    dynamic[threadIdx.x] = 5;
    __syncthreads();
    out[7] = dynamic[0];
    if (out[0] < 0) printf("first: %d\n", out[0]);
}
