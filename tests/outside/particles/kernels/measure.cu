#include "spring.cuh"

namespace measure {

__global__ void forces(const float2* __restrict__ particles, Spring spring, float* __restrict__ out, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = force(spring, particles[i].x);
}

}

// Launch it with one thread.
template <class T> __global__ void total(const T* values, T* sum, unsigned n) {
    for (unsigned i = 0; i < n; ++i) *sum += values[i];
}
