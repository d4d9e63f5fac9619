// Launches, variables and their errors.
#include "check.h"
#include <cassert>
#include <cstring>
#include <dlfcn.h>
#include <thread>

__device__ int counter = 5;
__device__ int *counter_address = &counter;
__constant__ int table[4] = {1, 2, 3, 4};
__managed__ int total = 10;

struct Mixed {
  char small;
  double large;
};

__global__ void add(int *sum, int value) { atomicAdd(sum, value); }
__global__ void count() { atomicAdd(counter_address, table[threadIdx.x]); }
__global__ void add_to_total() { atomicAdd_system(&total, 1); }
__global__ void speak(int value) { printf("%s %d %.1f\n", "value", value, 0.5); }
__global__ void insist(int value) { assert(value == 1); }
__global__ void __launch_bounds__(64) bounded() {}
template <class T> __global__ void unpack(T *out, Mixed mixed) { *out = T(mixed.small + mixed.large); }

__global__ void reverse(int *data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

constexpr bool is_12 = CUDART_VERSION < 13000;
const cudaError_t no_kernel = is_12 ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle;

static int read_counter() {
  int value = 0;
  MUST(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  return value;
}

// What `body` writes to a file descriptor.
template <class Body> std::string output_of(int descriptor, Body body) {
  FILE *file = tmpfile();
  int saved = dup(descriptor);
  fflush(nullptr);
  dup2(fileno(file), descriptor);
  body();
  fflush(nullptr);
  dup2(saved, descriptor);
  char text[1024] = {};
  return pread(fileno(file), text, sizeof text - 1, 0) < 0 ? "" : text;
}

CASE(the_runtime_is_the_one_that_was_linked) {
  int version;
  MUST(cudaRuntimeGetVersion(&version));
  SAME(version / 1000, CUDART_VERSION / 1000);
  cudaDeviceProp properties;
  MUST(cudaGetDeviceProperties(&properties, 0));
  SAME(properties.major, 9);
  SAME(properties.maxThreadsPerMultiProcessor, 2048);
  SAME(properties.clusterLaunch, 1);
}

CASE(every_form_of_launch_runs) {
  int *sum = zeros<int>(64), one = 1;
  add<<<dim3(2, 3), dim3(4, 1, 2)>>>(sum, 1);
  void *arguments[] = {&sum, &one};
  MUST(cudaLaunchKernel((void *)add, 1, 1, arguments, 0, nullptr));
  MUST(cudaLaunchCooperativeKernel((void *)add, 1, 2, arguments, 0, nullptr));
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {4, 1, 0, nullptr, &cluster, 1};
  MUST(cudaLaunchKernelEx(&config, add, sum, 1));
  void (*pointer)(int *, int) = add;
  pointer<<<1, 8>>>(sum, 1);
  SAME(fetch(sum), 48 + 1 + 2 + 4 + 8);
  unpack<<<1, 1>>>(sum, Mixed{2, 40.0});
  SAME(fetch(sum), 42);
  reverse<<<1, 64, 64 * sizeof(int)>>>(sum);
  SAME(fetch(sum + 1), 62);
  MUST(cudaGetLastError());
}

CASE(an_argument_of_a_launch_may_launch) {
  int *sum = zeros<int>(1);
  auto inner = [&] { return add<<<1, 3>>>(sum, 1), 100; };
  add<<<1, 2>>>(sum, inner());
  SAME(fetch(sum), 203);
}

CASE(a_bad_launch_leaves_its_error) {
  const cudaError_t bad_shape = is_12 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
  int *sum = zeros<int>(1);
  for (dim3 block : {dim3(0), dim3(1025), dim3(64, 32), dim3(1, 1, 65)}) {
    add<<<1, block>>>(sum, 1);
    SAME(cudaGetLastError(), bad_shape);
  }
  add<<<dim3(1, 65536), 1>>>(sum, 1);
  SAME(cudaGetLastError(), bad_shape);
  add<<<1, 1, 1 << 20>>>(sum, 1);
  RETURNS(InvalidValue, cudaGetLastError());
  bounded<<<1, 65>>>();
  RETURNS(InvalidValue, cudaGetLastError());
  SAME(cudaLaunchKernel((void *)read_counter, 1, 1, nullptr, 0, nullptr), no_kernel);
  RETURNS(CooperativeLaunchTooLarge, cudaLaunchCooperativeKernel((void *)bounded, 1 << 20, 1, nullptr, 0, 0));
  cudaGetLastError();
  void (*plain)(int *, int) = add;
  output_of(2, [&] { ((void (*)(int *, int))(void *)plain)(sum, 1); });
  RETURNS(MissingConfiguration, cudaGetLastError());
  SAME(fetch(sum), 0);
}

CASE(a_kernel_has_attributes) {
  cudaFuncAttributes attributes;
  MUST(cudaFuncGetAttributes(&attributes, bounded));
  SAME(attributes.maxThreadsPerBlock, 64);
  SAME(attributes.ptxVersion, 90);
  RETURNS(InvalidDeviceFunction, cudaFuncGetAttributes(&attributes, (void *)nullptr));
  SAME(cudaFuncGetAttributes(&attributes, (void *)read_counter), no_kernel);
  RETURNS(InvalidValue, cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  cudaGetLastError();
  MUST(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
  MUST(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
  reverse<<<1, 32, 100 << 10>>>(zeros<int>(32));
  MUST(cudaGetLastError());
  int blocks, grid, block;
  MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 32, 100 << 10));
  SAME(blocks, 2);
  MUST(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  SAME(block, 64);
  MUST(cudaDeviceReset());
  MUST(cudaFuncGetAttributes(&attributes, reverse));
  SAME(attributes.maxDynamicSharedSizeBytes, (is_12 ? 48 : 100) << 10);
}

CASE(the_driver_can_launch_a_registered_kernel) {
  int (*launch)(cudaFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
                void **, void **);
#if CUDART_VERSION < 13000
  MUST(cudaGetDriverEntryPoint("cuLaunchKernel", (void **)&launch, cudaEnableDefault));
#else
  MUST(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void **)&launch, 12000, cudaEnableDefault));
#endif
  cudaFunction_t function;
  MUST(cudaGetFuncBySymbol(&function, (void *)count));
  SAME(launch(function, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, nullptr), 0);
  SAME(read_counter(), 15);
}

#if CUDART_VERSION >= 12080
CASE(kernels_have_handles_and_come_from_libraries) {
  cudaKernel_t kernel;
  const char *name;
  MUST(cudaGetKernel(&kernel, count));
  MUST(cudaLaunchKernel((void *)kernel, 1, 1, nullptr, 0, nullptr));
  SAME(read_counter(), 6);
  MUST(cudaFuncGetName(&name, (void *)count));
  HOLDS(strcmp(name, "_Z5countv") == 0);

  const char *text = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .global .u32 word;\n"
                     ".visible .entry set() { st.global.u32 [word], 7; ret; }";
  cudaLibrary_t library;
  int *word;
  MUST(cudaLibraryLoadData(&library, text, nullptr, nullptr, 0, nullptr, nullptr, 0));
  RETURNS(SymbolNotFound, cudaLibraryGetKernel(&kernel, library, "absent"));
  MUST(cudaLibraryGetKernel(&kernel, library, "set"));
  MUST(cudaLaunchKernel((void *)kernel, 1, 1, nullptr, 0, nullptr));
  MUST(cudaLibraryGetGlobal((void **)&word, nullptr, library, "word"));
  SAME(fetch(word), 7);
  MUST(cudaLibraryUnload(library));
}
#endif

CASE(variables_are_named_by_the_host) {
  int values[2] = {30, 40}, *address;
  size_t size;
  SAME(read_counter(), 5);
  MUST(cudaMemcpyToSymbol(table, values, sizeof values, 8));
  count<<<1, 4>>>();
  MUST(cudaGetSymbolAddress((void **)&address, counter));
  SAME(fetch(address), 5 + 1 + 2 + 30 + 40);
  MUST(cudaMemcpyToSymbolAsync(table, address, 4, 0, cudaMemcpyDeviceToDevice));
  MUST(cudaMemcpyFromSymbolAsync(values, table, sizeof values));
  MUST(cudaDeviceSynchronize());
  SAME(values[0], 78);
  MUST(cudaGetSymbolSize(&size, table));
  SAME(size, 16);
  RETURNS(InvalidValue, cudaMemcpyToSymbol(table, values, sizeof values, 12));
  RETURNS(InvalidMemcpyDirection, cudaMemcpyToSymbol(table, values, 4, 0, cudaMemcpyDeviceToHost));
  RETURNS(InvalidMemcpyDirection, cudaMemcpyFromSymbol(values, table, 4, 0, cudaMemcpyHostToDevice));
  RETURNS(InvalidSymbol, cudaMemcpyToSymbol(differences, values, 4));
  RETURNS(InvalidSymbol, cudaGetSymbolSize(&size, (const void *)nullptr));
  MUST(cudaMemcpyToSymbol(differences, values, 0));
  RETURNS(InvalidValue, cudaFree(address));
  MUST(cudaDeviceReset());
  SAME(read_counter(), 5);
}

CASE(the_host_touches_a_managed_variable_first) {
  SAME(total, 10);
  total += 5;
  add_to_total<<<1, 3>>>();
  int value;
  MUST(cudaMemcpyFromSymbol(&value, total, sizeof value));
  SAME(value, 18);
  cudaPointerAttributes attributes;
  MUST(cudaPointerGetAttributes(&attributes, &total));
  SAME(attributes.type, cudaMemoryTypeManaged);
}

CASE(a_managed_variable_is_usable_after_a_reset) {
  total = 1;
  MUST(cudaDeviceReset());
  add_to_total<<<1, 1>>>();
  MUST(cudaDeviceSynchronize());
  SAME(total, 2);
}

CASE(each_device_has_its_variables_but_for_the_managed_ones) {
  const int devices = device_count();
  for (int device = 0; device < devices; device++) {
    MUST(cudaSetDevice(device));
    count<<<1, 1>>>();
    add_to_total<<<1, 1>>>();
    SAME(read_counter(), 6);
  }
  SAME(total, 10 + devices);
}

CASE(many_threads_launch_at_once) {
  const int devices = device_count();
  std::vector<std::thread> threads;
  int sums[8];
  for (int index = 0; index < 8; index++) {
    threads.emplace_back([&, index] {
      MUST(cudaSetDevice(index % devices));
      int *sum = zeros<int>(1);
      for (int round = 0; round < 50; round++) add<<<1, index + 1, 0, cudaStreamPerThread>>>(sum, 1);
      sums[index] = fetch(sum);
    });
  }
  for (int index = 0; index < 8; index++) {
    threads[index].join();
    SAME(sums[index], 50 * (index + 1));
  }
}

CASE(a_kernel_prints) {
  HOLDS(output_of(1, [] { speak<<<1, 1>>>(7), cudaDeviceSynchronize(); }) == "value 7 0.5\n");
}

CASE(a_failed_assertion_ends_all_work) {
  insist<<<1, 1>>>(1);
  MUST(cudaDeviceSynchronize());
  std::string message = output_of(2, [] {
    insist<<<1, 1>>>(2);
    RETURNS(Assert, cudaDeviceSynchronize());
  });
  HOLDS(message.find("value == 1") != std::string::npos);
  RETURNS(Assert, cudaGetLastError());
  count<<<1, 1>>>();
  RETURNS(Assert, cudaGetLastError());
  HOLDS(strcmp(cudaGetErrorString(cudaErrorAssert), "device-side assert triggered") == 0);
  MUST(cudaDeviceReset());
  RETURNS(DevicesUnavailable, cudaFree(nullptr));
  RETURNS(DevicesUnavailable, cudaSetDevice(0));
}

CASE(a_library_is_loaded_and_unloaded) {
  int *sum = zeros<int>(1);
  for (int round = 1; round <= 3; round++) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    HOLDS(library);
    auto add_next = (int (*)(int *))dlsym(library, "add_next");
    MUST(add_next(sum));
    MUST(add_next(sum));
    SAME(dlclose(library), 0);
    SAME(fetch(sum), round * (1 + 2));
  }
  add<<<1, 1>>>(sum, 1);
  SAME(fetch(sum), 10);
}

int main() { return run_cases(); }
