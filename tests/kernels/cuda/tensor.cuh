#include <mma.h>

namespace wmma = nvcuda::wmma;

// One tile of 2 * (a * b + c), in the corner of matrices of 32 by 32 elements.
template <int M, int N, typename LayoutA, typename LayoutB, typename Sum>
__device__ void tensor_tile(const float *in, float *out, wmma::layout_t layout) {
  __shared__ __align__(32) unsigned short factors[2][32 * 32];
  __shared__ __align__(32) unsigned char storage[32 * 32 * sizeof(Sum)];
  half *a = reinterpret_cast<half *>(factors[0]), *b = reinterpret_cast<half *>(factors[1]);
  Sum *sums = reinterpret_cast<Sum *>(storage);
#pragma unroll 1
  for (int at = threadIdx.x; at < 1024; at += 32) a[at] = in[at], b[at] = in[1024 + at], sums[at] = in[2048 + at];
  __syncwarp();
  wmma::fragment<wmma::matrix_a, M, N, 16, half, LayoutA> left;
  wmma::fragment<wmma::matrix_b, M, N, 16, half, LayoutB> right;
  wmma::fragment<wmma::accumulator, M, N, 16, Sum> sum;
  wmma::load_matrix_sync(left, a, 32);
  wmma::load_matrix_sync(right, b, 32);
  wmma::load_matrix_sync(sum, sums, 32, layout);
  wmma::mma_sync(sum, left, right, sum);
  for (int at = 0; at < sum.num_elements; at++) sum.x[at] = sum.x[at] + sum.x[at];
  wmma::store_matrix_sync(sums, sum, 32, layout);
  __syncwarp();
#pragma unroll 1
  for (int at = threadIdx.x; at < 1024; at += 32) out[at] = sums[at];
}

KERNEL tensor_square(const float *in, float *out) {
  tensor_tile<16, 16, wmma::row_major, wmma::col_major, float>(in, out, wmma::mem_row_major);
}

KERNEL tensor_tall(const float *in, float *out) {
  tensor_tile<32, 8, wmma::col_major, wmma::row_major, half>(in, out, wmma::mem_row_major);
}

KERNEL tensor_wide(const float *in, float *out) {
  tensor_tile<8, 32, wmma::row_major, wmma::row_major, float>(in, out, wmma::mem_col_major);
}
