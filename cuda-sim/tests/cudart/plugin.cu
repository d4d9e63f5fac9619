// A shared library with device code, whose variable starts anew each time that it is loaded.
static __device__ int calls;

static __global__ void add(int *sum) { *sum += ++calls; }

extern "C" int add_next(int *sum) {
  add<<<1, 1>>>(sum);
  return cudaGetLastError();
}
