// Prints 42, and then ends with a kernel that it never waits for. It also calls the driver, so libcuda comes first
// among its libraries.
#include <cstdio>
#include <cuda.h>

extern "C" __global__ void answer(int *out) { *out = 42; }

int main() {
  int *memory, value = 0;
  cuInit(0);
  cudaMallocManaged(&memory, sizeof value);
  // The two cudarts have different parameters under this name.
#if CUDART_VERSION < 13000
  cudaMemPrefetchAsync(memory, sizeof value, 1);
#else
  cudaMemPrefetchAsync(memory, sizeof value, {cudaMemLocationTypeDevice, 1}, 0);
#endif
  answer<<<1, 1>>>(memory);
  cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d, with error %d\n", value, cudaGetLastError());
  answer<<<1, 1>>>(memory);
}
