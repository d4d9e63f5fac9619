// Kernels through which the tests reach textures and surfaces. Each thread handles one element.

#include "indexing.cuh"

template <class T> __device__ T fetch(cudaTextureObject_t texture, unsigned dimensions, const float* at) {
    if (dimensions == 1) return tex1D<T>(texture, at[0]);
    if (dimensions == 2) return tex2D<T>(texture, at[0], at[1]);
    return tex3D<T>(texture, at[0], at[1], at[2]);
}

// `points` has three coordinates for each thread.
extern "C" __global__ void sample_floats(cudaTextureObject_t texture, unsigned dimensions, const float* points,
                                         float4* out) {
    out[global_x()] = fetch<float4>(texture, dimensions, points + 3 * global_x());
}

extern "C" __global__ void sample_integers(cudaTextureObject_t texture, unsigned dimensions, const float* points,
                                           int4* out) {
    out[global_x()] = fetch<int4>(texture, dimensions, points + 3 * global_x());
}

__device__ inline void wait(unsigned cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

// Waits, and then copies a 2-D texture as large as the block.
extern "C" __global__ void slow_read(cudaTextureObject_t texture, unsigned* out, unsigned cycles) {
    wait(cycles);
    out[threadIdx.y * blockDim.x + threadIdx.x] = tex2D<unsigned>(texture, threadIdx.x, threadIdx.y);
}

// Waits, and then adds to a surface as large as the block.
extern "C" __global__ void slow_add(cudaSurfaceObject_t surface, unsigned dimensions, unsigned value,
                                    unsigned cycles) {
    wait(cycles);
    int x = 4 * threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    if (dimensions == 1) surf1Dwrite(surf1Dread<unsigned>(surface, x) + value, surface, x);
    if (dimensions == 2) surf2Dwrite(surf2Dread<unsigned>(surface, x, y) + value, surface, x, y);
    if (dimensions == 3) surf3Dwrite(surf3Dread<unsigned>(surface, x, y, z) + value, surface, x, y, z);
}
