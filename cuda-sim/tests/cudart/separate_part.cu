// What separate.cu uses from another file.
__device__ int offset;
__managed__ int calls;
static __device__ int factor = 10;

__device__ int scale(int value) {
  atomicAdd(&calls, 1);
  return value * factor;
}

__device__ int (*chosen)(int) = scale;

__global__ void set_offset(int value) { offset = value; }
