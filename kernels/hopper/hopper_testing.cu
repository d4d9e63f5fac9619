// Kernels for the tests of launch options and tensor maps. They need compute capability 9.0.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

#define KERNEL extern "C" __global__ void
#define SPECIAL(name)                                 \
  ({                                                  \
    unsigned value;                                   \
    asm volatile("mov.u32 %0, %" name ";" : "=r"(value)); \
    value;                                            \
  })

// The size and alignment of a CUtensorMap.
struct alignas(64) TensorMap {
  unsigned long long words[16];
};

__device__ unsigned block_index() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }

__device__ unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void wait_for_earlier_kernel() { asm volatile("griddepcontrol.wait;" ::: "memory"); }

__device__ unsigned long long now() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(time));
  return time;
}

// Starts a barrier that one arrival and `bytes` of copies complete.
__device__ void expect(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n\t"
               "fence.proxy.async;\n\t"
               "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ void await(unsigned barrier) {
  for (unsigned done = 0; !done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(barrier) : "memory");
  }
}

// Each block writes eight words about its place in its cluster.
KERNEL describe(unsigned *out) {
  __shared__ unsigned word;
  cg::cluster_group cluster = cg::this_cluster();
  unsigned is_explicit, last = cluster.num_blocks() - 1;
  asm("{ .reg .pred p; mov.pred p, %is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(is_explicit));
  out += 8 * block_index();
  out[0] = is_explicit;
  out[1] = cluster.block_rank();
  out[2] = cluster.num_blocks();
  out[3] = SPECIAL("clusterid.x") + 10 * SPECIAL("clusterid.y") + 100 * SPECIAL("clusterid.z");
  out[4] = SPECIAL("nclusterid.x") + 10 * SPECIAL("nclusterid.y") + 100 * SPECIAL("nclusterid.z");
  out[5] = SPECIAL("cluster_ctaid.x") + 10 * SPECIAL("cluster_ctaid.y") + 100 * SPECIAL("cluster_ctaid.z");
  out[6] = cluster.query_shared_rank(cluster.map_shared_rank(&word, last));
  out[7] = cg::this_grid().is_valid();
}

// Each block takes the word of the next in its cluster, through that block's shared memory.
KERNEL rotate_in_cluster(unsigned *words) {
  __shared__ unsigned word;
  cg::cluster_group cluster = cg::this_cluster();
  wait_for_earlier_kernel();
  if (threadIdx.x == 0) word = words[block_index()];
  cluster.sync();
  if (threadIdx.x == blockDim.x - 1) {
    words[block_index()] = *cluster.map_shared_rank(&word, (cluster.block_rank() + 1) % cluster.num_blocks());
  }
  cluster.sync();
}

// Each block of one thread sends four words to the next in its cluster, by a bulk copy.
KERNEL send_in_cluster(unsigned *words) {
  __shared__ uint4 sent, received;
  __shared__ unsigned long long barrier;
  cg::cluster_group cluster = cg::this_cluster();
  unsigned next = (cluster.block_rank() + 1) % cluster.num_blocks();
  sent = ((uint4 *)words)[blockIdx.x];
  expect(shared_address(&barrier), sizeof sent);
  cluster.sync();
  asm volatile("{ .reg .b32 to, done;\n\t"
               "mapa.shared::cluster.u32 to, %0, %3;\n\t"
               "mapa.shared::cluster.u32 done, %2, %3;\n\t"
               "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [to], [%1], 16, [done]; }"
               ::"r"(shared_address(&received)), "r"(shared_address(&sent)), "r"(shared_address(&barrier)), "r"(next)
               : "memory");
  await(shared_address(&barrier));
  ((uint4 *)words)[blockIdx.x] = received;
  cluster.sync();
}

// The first block reads the shared memory of the block of rank `words[0]`, after the others have exited.
KERNEL read_too_late(unsigned *words) {
  __shared__ unsigned word;
  cg::cluster_group cluster = cg::this_cluster();
  word = 1;
  cluster.sync();
  if (cluster.block_rank() != 0) return;
  for (unsigned long long start = now(); now() - start < 2000000;) __nanosleep(1000);
  words[0] = *(volatile unsigned *)cluster.map_shared_rank(&word, words[0]);
}

// Each block takes the word of the next in the grid.
KERNEL rotate_in_grid(unsigned *words) {
  cg::grid_group grid = cg::this_grid();
  unsigned next = words[(block_index() + 1) % grid.num_blocks()];
  grid.sync();
  if (threadIdx.x == 0) words[block_index()] = next;
}

// Lets the next kernel start, and sets `words[0]` 20 ms later.
KERNEL produce(unsigned *words) {
  asm volatile("griddepcontrol.launch_dependents;");
  for (unsigned long long start = now(); now() - start < 20000000;) __nanosleep(1000);
  words[0] = 1;
}

// Copies `words[0]` as it was before the wait for the earlier kernel, and as it is after.
KERNEL consume(volatile unsigned *words) {
  unsigned before = words[0];
  wait_for_earlier_kernel();
  words[1] = before;
  words[2] = words[0];
}

// Loads `bytes` of a matrix's tile at (x, y), and writes them as they lie in shared memory. One thread.
KERNEL load_tile(const __grid_constant__ TensorMap map, int x, int y, unsigned *out, unsigned bytes) {
  __shared__ alignas(1024) unsigned tile[1024];
  __shared__ unsigned long long barrier;
  expect(shared_address(&barrier), bytes);
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];"
               ::"r"(shared_address(tile)), "l"(&map), "r"(shared_address(&barrier)), "r"(x), "r"(y) : "memory");
  await(shared_address(&barrier));
#pragma unroll 1
  for (unsigned i = 0; i < bytes / 4; i++) out[i] = tile[i];
}

// Stores a matrix's tile at (x, y), whose words count from 1. One thread.
KERNEL store_tile(const __grid_constant__ TensorMap map, int x, int y) {
  __shared__ alignas(1024) unsigned tile[1024];
#pragma unroll 1
  for (unsigned i = 0; i < 1024; i++) tile[i] = i + 1;
  asm volatile("fence.proxy.async;\n\t"
               "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, %3}], [%1];\n\t"
               "cp.async.bulk.commit_group;\n\t"
               "cp.async.bulk.wait_group 0;" ::"l"(&map), "r"(shared_address(tile)), "r"(x), "r"(y) : "memory");
}

// Copies 16 words from one map's tensor to another's, and adds `key` to each. One thread.
KERNEL add_through_maps(const __grid_constant__ TensorMap from, const __grid_constant__ TensorMap to, unsigned key) {
  __shared__ alignas(128) unsigned tile[16];
  __shared__ unsigned long long barrier;
  expect(shared_address(&barrier), sizeof tile);
  asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3}], [%2];"
               ::"r"(shared_address(tile)), "l"(&from), "r"(shared_address(&barrier)), "r"(0) : "memory");
  await(shared_address(&barrier));
#pragma unroll 1
  for (unsigned i = 0; i < 16; i++) tile[i] += key;
  asm volatile("fence.proxy.async;\n\t"
               "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%2}], [%1];\n\t"
               "cp.async.bulk.commit_group;\n\t"
               "cp.async.bulk.wait_group 0;" ::"l"(&to), "r"(shared_address(tile)), "r"(0) : "memory");
}

// The same where there is no TMA, for stand-ins of maps that hold only an address.
KERNEL add_through_addresses(const __grid_constant__ TensorMap from, const __grid_constant__ TensorMap to, unsigned key) {
#pragma unroll 1
  for (unsigned i = 0; i < 16; i++) ((unsigned *)to.words[0])[i] = ((const unsigned *)from.words[0])[i] + key;
}
