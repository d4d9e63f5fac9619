// The kernels of the example `cluster`. They need compute capability 9.0.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// Counts values into bins that are spread over the shared memory of a cluster, `per_block` bins in each block.
extern "C" __global__ void histogram(const unsigned *values, unsigned n, unsigned *bins, unsigned per_block) {
  extern __shared__ unsigned own[];
  cg::cluster_group cluster = cg::this_cluster();
  for (unsigned i = threadIdx.x; i < per_block; i += blockDim.x) own[i] = 0;
  cluster.sync();

  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned bin = values[i] % (per_block * cluster.num_blocks());
    atomicAdd(cluster.map_shared_rank(own, bin / per_block) + bin % per_block, 1);
  }
  // No block may end while another can still reach its shared memory.
  cluster.sync();

  for (unsigned i = threadIdx.x; i < per_block; i += blockDim.x) {
    atomicAdd(bins + cluster.block_rank() * per_block + i, own[i]);
  }
}

// Replaces each number by the sum of it and all before it. It needs one thread for each, in a cooperative launch.
extern "C" __global__ void running_sum(unsigned *numbers, unsigned n) {
  cg::grid_group grid = cg::this_grid();
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned distance = 1; distance < n; distance *= 2) {
    unsigned earlier = i >= distance && i < n ? numbers[i - distance] : 0;
    grid.sync();
    if (i < n) numbers[i] += earlier;
    grid.sync();
  }
}

// Finds the first of `n` running sums that reaches half of the last. It may start before the sums are ready.
extern "C" __global__ void median(const unsigned *sums, unsigned n, unsigned *found) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  asm volatile("griddepcontrol.wait;" ::: "memory");  // cudaGridDependencySynchronize()
  if (i >= n) return;
  unsigned half = (sums[n - 1] + 1) / 2;
  if (sums[i] >= half && (i == 0 || sums[i - 1] < half)) *found = i;
}
