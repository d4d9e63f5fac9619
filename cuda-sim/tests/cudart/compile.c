// Compiles with NVRTC while the driver is running, which makes NVRTC ask the driver for a private table.
#include <cuda.h>
#include <nvrtc.h>

int main(void) {
  nvrtcProgram program;
  const char *options[] = {"-arch=sm_90"};
  return cuInit(0) || nvrtcCreateProgram(&program, "__global__ void nothing() {}", NULL, 0, NULL, NULL) ||
         nvrtcCompileProgram(program, 1, options);
}
