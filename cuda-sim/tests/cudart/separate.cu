// With separate_part.cu, a program that is built with -rdc=true.
#include "check.h"
#include <cooperative_groups.h>

extern __device__ int offset;
extern __managed__ int calls;
extern __device__ int (*chosen)(int);
extern __device__ int scale(int value);
extern __global__ void set_offset(int value);

// The other file has one of the same name.
static __device__ int factor = 100;

__global__ void combine(int *out) { *out = scale(2) + chosen(3) + offset + factor; }

__global__ void sum_after_all(int *data) {
  data[1 + blockIdx.x] = scale(blockIdx.x);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0) data[0] = data[1] + data[2] + data[3];
}

CASE(functions_and_variables_cross_files) {
  int *out = zeros<int>(1), value = 1000;
  set_offset<<<1, 1>>>(7);
  MUST(cudaMemcpyToSymbol(factor, &value, sizeof value));
  combine<<<1, 1>>>(out);
  SAME(fetch(out), 20 + 30 + 7 + 1000);
  MUST(cudaMemcpyFromSymbol(&value, offset, sizeof value));
  SAME(value, 7);
  SAME(calls, 2);
}

CASE(a_grid_waits_for_all_its_blocks) {
  int *data = zeros<int>(4);
  void *arguments[] = {&data};
  MUST(cudaLaunchCooperativeKernel((void *)sum_after_all, 3, 1, arguments, 0, nullptr));
  SAME(fetch(data), 30);
}

int main() { return run_cases(); }
