// Kernels with one bug each, and correct ones that look like them. Each runs as 4 blocks of 64 threads. `data` holds
// 4096 zeros, and `fresh` is as large but was never written. A line that a report must name ends in a comment with `!`.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/barrier>

namespace cg = cooperative_groups;

#define CASE(name) extern "C" __global__ void name(int* data, int* fresh)
#define T threadIdx.x
#define B blockIdx.x
#define ID (blockIdx.x * 64 + threadIdx.x)

#include "buggy.cuh"
#include "correct.cuh"

// The tests of streams use these two.
extern "C" __global__ void fill(int* to, int value) { to[ID] = value + ID; }

extern "C" __global__ void add(int* to, const int* from) { atomicAdd(to + ID, from[ID]); }
