#include "spring.cuh"

// A particle's x is its position, and its y its velocity.
extern "C" __global__ void step(float2* particles, Spring spring, float time, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    particles[i].y += force(spring, particles[i].x) * time;
    particles[i].x += particles[i].y * time;
}

namespace {

// The symbol of this kernel depends on where the file lies, so the checked-in PTX and a new build differ in it.
[[maybe_unused]] __global__ void halt(float2* particles, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) particles[i].y = 0;
}

}
