// What the two files have in common. Both have a copy of each template and each static name.
#include <cstdio>

extern __device__ int counter;
extern __constant__ int table[2];
__device__ int scale(int x);

template <class T> __device__ __noinline__ T twice(T x) { return x + x; }
template <class T> __global__ void __launch_bounds__(32) fill(T* out) { out[0] = twice(T(21)); }
template __global__ void fill<int>(int*);

struct Shape {
    __device__ virtual int sides() const;
};
