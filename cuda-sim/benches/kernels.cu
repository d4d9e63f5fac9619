// The kernels of simulator.rs. All matrices are square, with `n` rows.

constexpr int TILE = 16;

extern "C" __global__ void sgemm(const float *a, const float *b, float *out, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
#pragma unroll 1
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

extern "C" __global__ void transpose(const float *a, const float *, float *out, int n) {
    __shared__ float tile[TILE][TILE + 1];
    const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = a[(top + y) * n + left + x];
    __syncthreads();
    out[(left + y) * n + top + x] = tile[x][y];
}

extern "C" __global__ void add(const float *a, const float *b, float *out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i] + b[i];
}

// Each thread adds many elements, and each warp adds its threads' sums with shuffles.
extern "C" __global__ void strided_sum(const float *a, const float *, float *out, int n) {
    float sum = 0;
#pragma unroll 1
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += a[i];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

// Each thread has one element, and a block of 256 halves them between barriers.
extern "C" __global__ void tree_sum(const float *a, const float *, float *out, int) {
    __shared__ float sums[256];
    const int own = threadIdx.x;
    sums[own] = a[blockIdx.x * 256 + own];
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (own < half) sums[own] += sums[own + half];
    }
    if (own == 0) atomicAdd(out, sums[0]);
}

extern "C" __global__ void endless(volatile float *out) {
    for (float x = 0;; x += 1) *out = x;
}
