// Devices, streams and memory. It is built with the per-thread default stream.
#include "check.h"
#include <cstring>

__global__ void add(int *sum, int value) { atomicAdd(sum, value); }

CASE(a_device_has_flags_and_limits) {
  unsigned flags;
  MUST(cudaGetDeviceFlags(&flags));
  SAME(flags, cudaDeviceMapHost);
  MUST(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  MUST(cudaGetDeviceFlags(&flags));
  SAME(flags, cudaDeviceScheduleBlockingSync | cudaDeviceMapHost);
  RETURNS(InvalidValue, cudaSetDeviceFlags(3));
  size_t bytes;
  MUST(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  MUST(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
  SAME(bytes, 16 << 20);
  cudaFuncCache cache;
  MUST(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  MUST(cudaDeviceGetCacheConfig(&cache));
  SAME(cache, cudaFuncCachePreferL1);
  MUST(cudaDeviceReset());
  MUST(cudaGetDeviceFlags(&flags));
  SAME(flags, 0);
  int device = 99;
  RETURNS(InvalidDevice, cudaSetValidDevices(&device, 1));
  cudaDeviceProp wanted = {};
  MUST(cudaChooseDevice(&device, &wanted));
  SAME(device, 0);
}

CASE(the_null_stream_is_the_threads) {
  unsigned long long null, own, legacy;
  MUST(cudaStreamGetId(nullptr, &null));
  MUST(cudaStreamGetId(cudaStreamPerThread, &own));
  MUST(cudaStreamGetId(cudaStreamLegacy, &legacy));
  HOLDS(null == own && null != legacy);
  int *sum;
  MUST(cudaMallocHost(&sum, sizeof *sum));
  *sum = 0;
  add<<<1, 1>>>(sum, 3);
  MUST(cudaStreamSynchronize(cudaStreamPerThread));
  SAME(*sum, 3);
}

CASE(events_and_callbacks_keep_their_order) {
  int *host, *mapped;
  MUST(cudaHostAlloc(&host, sizeof *host, cudaHostAllocMapped));
  MUST(cudaHostGetDevicePointer(&mapped, host, 0));
  *host = 1;
  cudaStream_t first, second;
  cudaEvent_t start, between, end;
  MUST(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  MUST(cudaStreamCreateWithPriority(&second, cudaStreamNonBlocking, -1));
  for (cudaEvent_t *event : {&start, &between, &end}) MUST(cudaEventCreate(event));
  MUST(cudaEventRecord(start, first));
  add<<<1, 1, 0, first>>>(mapped, 2);
  MUST(cudaLaunchHostFunc(first, [](void *value) { *(int *)value *= 10; }, host));
  MUST(cudaEventRecordWithFlags(between, first, 0));
  MUST(cudaStreamWaitEvent(second, between));
  add<<<1, 1, 0, second>>>(mapped, 4);
  auto callback = [](cudaStream_t, cudaError_t status, void *value) { *(int *)value *= status ? 0 : 2; };
  MUST(cudaStreamAddCallback(second, callback, host, 0));
  MUST(cudaEventRecord(end, second));
  while (cudaEventQuery(end) == cudaErrorNotReady) continue;
  SAME(*host, 68);
  float milliseconds = -1;
  MUST(cudaEventElapsedTime(&milliseconds, start, end));
  HOLDS(milliseconds > 0);
  cudaStreamAttrValue value;
  MUST(cudaStreamCopyAttributes(first, second));
  MUST(cudaStreamGetAttribute(first, cudaLaunchAttributePriority, &value));
  SAME(value.priority, -1);
}

CASE(managed_memory_takes_hints) {
  int *sum, *mapped;
  MUST(cudaMallocManaged(&sum, 4096));
  *sum = 1;
#if CUDART_VERSION < 13000
  int device = 0, host = cudaCpuDeviceId;
  auto prefetch = [&](int to) { return cudaMemPrefetchAsync(sum, 4096, to); };
#else
  cudaMemLocation device = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost};
  auto prefetch = [&](cudaMemLocation to) { return cudaMemPrefetchAsync(sum, 4096, to, 0); };
#endif
  MUST(cudaMemAdvise(sum, 4096, cudaMemAdviseSetPreferredLocation, device));
  MUST(prefetch(device));
  add<<<1, 1>>>(sum, 1);
  MUST(prefetch(host));
  MUST(cudaStreamAttachMemAsync(nullptr, sum, 0, cudaMemAttachHost));
  MUST(cudaDeviceSynchronize());
  SAME(*sum, 2);
  RETURNS(InvalidValue, cudaHostGetDevicePointer(&mapped, sum, 0));
}

CASE(a_pool_counts_its_memory) {
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
  properties.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t pool, current;
  MUST(cudaMemPoolCreate(&pool, &properties));
  MUST(cudaDeviceSetMemPool(0, pool));
  MUST(cudaDeviceGetMemPool(&current, 0));
  HOLDS(current == pool);
#if CUDART_VERSION >= 13000
  MUST(cudaMemGetMemPool(&current, &properties.location, cudaMemAllocationTypePinned));
  HOLDS(current == pool);
#endif
  int *first, *second;
  MUST(cudaMallocAsync(&first, 1024, nullptr));
  MUST(cudaMallocFromPoolAsync(&second, 1024, pool, nullptr));
  MUST(cudaMemsetAsync(second, 1, 4));
  SAME(fetch(second), 0x01010101);
  unsigned long long used;
  MUST(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  SAME(used, 2048);
  cudaMemAccessFlags access;
  MUST(cudaMemPoolGetAccess(&access, pool, &properties.location));
  SAME(access, cudaMemAccessFlagsProtReadWrite);
  MUST(cudaFreeAsync(first, nullptr));
  MUST(cudaFreeAsync(second, nullptr));
  MUST(cudaMemPoolDestroy(pool));
}

CASE(boxes_are_copied_and_set) {
  cudaPitchedPtr box, other;
  const cudaExtent whole = {4, 3, 2};
  MUST(cudaMalloc3D(&box, whole));
  MUST(cudaMalloc3D(&other, whole));
  HOLDS(box.pitch == 512 && box.xsize == 4 && box.ysize == 3);
  MUST(cudaMemset3D(box, '.', whole));
  MUST(cudaMemset3DAsync(box, 'x', {1, 2, 2}));
  char letters[] = "abcd", result[25] = {};
  cudaMemcpy3DParms up = {};
  up.srcPtr = {letters, 2, 2, 1};
  up.dstPtr = box, up.dstPos = {2, 2, 0}, up.extent = {2, 1, 2}, up.kind = cudaMemcpyHostToDevice;
  MUST(cudaMemcpy3DAsync(&up));
  cudaMemcpy3DPeerParms across = {};
  across.srcPtr = box, across.dstPtr = other, across.extent = whole;
  MUST(cudaMemcpy3DPeer(&across));
  cudaMemcpy3DParms down = {};
  down.srcPtr = other, down.dstPtr = {result, 4, 4, 3}, down.extent = whole, down.kind = cudaMemcpyDefault;
  MUST(cudaMemcpy3D(&down));
  HOLDS(strcmp(result, "x...x.....abx...x.....cd") == 0);

  auto changed = [&](void (*change)(cudaMemcpy3DParms &)) {
    cudaMemcpy3DParms copy = down;
    return change(copy), cudaMemcpy3D(&copy);
  };
  RETURNS(InvalidPitchValue, changed([](cudaMemcpy3DParms &copy) { copy.dstPtr.pitch = 3; }));
  RETURNS(InvalidPitchValue, changed([](cudaMemcpy3DParms &copy) { copy.dstPtr.ysize = 2; }));
  RETURNS(InvalidValue, changed([](cudaMemcpy3DParms &copy) { copy.dstPtr.ptr = nullptr; }));
  RETURNS(InvalidValue, changed([](cudaMemcpy3DParms &copy) { copy.srcPos.y = 1; }));
  RETURNS(InvalidMemcpyDirection, changed([](cudaMemcpy3DParms &copy) { copy.kind = cudaMemcpyKind(7); }));
  MUST(changed([](cudaMemcpy3DParms &copy) { copy.extent.depth = 0; }));
  MUST(changed([](cudaMemcpy3DParms &copy) { copy.extent.depth = 1, copy.dstPtr.ysize = 0; }));
  RETURNS(InvalidValue, cudaMemset3D(box, 0, {4, 4, 2}));
  RETURNS(InvalidValue, cudaMemset3D(box, 0, {513, 3, 2}));
}

#if CUDART_VERSION >= 13000
CASE(copies_come_in_batches) {
  int values[2] = {3, 4}, *memory = zeros<int>(2);
  void *targets[] = {memory + 1, memory};
  const void *sources[] = {values, values + 1};
  size_t sizes[] = {4, 4}, first = 0;
  cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
  RETURNS(InvalidValue, cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &first, 1, cudaStreamLegacy));
  MUST(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &first, 1, cudaStreamPerThread));
  HOLDS(fetch(memory) == 4 && fetch(memory + 1) == 3);
}
#endif

CASE(nothing_is_allocated_or_copied_for_a_size_of_0) {
  void *memory = &memory;
  MUST(cudaMallocHost(&memory, 0));
  MUST(cudaMallocManaged(&memory, 0));
  MUST(cudaMallocAsync(&memory, 0, nullptr));
  HOLDS(!memory);
  MUST(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  MUST(cudaMemset(nullptr, 0, 0));
  MUST(cudaFreeHost(nullptr));
  MUST(cudaFreeAsync(nullptr, nullptr));
}

// Programs get the direction wrong, and the runtime goes by the addresses wherever it can.
CASE(a_copy_may_name_the_wrong_direction) {
  int *memory = zeros<int>(2), *pinned, pageable = 1;
  MUST(cudaMallocHost(&pinned, 8));
  MUST(cudaMemcpy(memory, &pageable, 4, cudaMemcpyHostToHost));
  MUST(cudaMemcpy(memory + 1, memory, 4, cudaMemcpyHostToDevice));
  MUST(cudaMemcpy(memory + 1, memory, 4, cudaMemcpyDeviceToHost));
  MUST(cudaMemcpy(pinned, memory, 4, cudaMemcpyHostToDevice));
  MUST(cudaMemcpy(memory, pinned, 4, cudaMemcpyDeviceToDevice));
  SAME(fetch(memory), 1);
  RETURNS(InvalidValue, cudaMemcpy(memory, &pageable, 4, cudaMemcpyDeviceToHost));
}

// On one GPU, only the refusals run.
CASE(a_peer_is_reached_once_it_is_enabled) {
  RETURNS(PeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
  RETURNS(InvalidDevice, cudaDeviceEnablePeerAccess(99, 0));
  int *sum = zeros<int>(1);
  for (int device = 1; device < device_count(); device++) {
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaDeviceSynchronize());
    MUST(cudaSetDevice(device));
    MUST(cudaDeviceEnablePeerAccess(0, 0));
    RETURNS(PeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(0, 0));
    add<<<1, 1>>>(sum, 1);
    add<<<1, 1, 0, stream>>>(sum, 1);
    RETURNS(InvalidResourceHandle, cudaGetLastError());
    SAME(fetch(sum), device);
  }
}

CASE(another_process_opens_memory_and_an_event) {
  struct {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
  } handles;
  int channel[2], status, *sum;
  cudaEvent_t event;
  SAME(pipe(channel), 0);
  if (fork() == 0) {
    SAME(read(channel[0], &handles, sizeof handles), sizeof handles);
    MUST(cudaIpcOpenMemHandle((void **)&sum, handles.memory, cudaIpcMemLazyEnablePeerAccess));
    MUST(cudaIpcOpenEventHandle(&event, handles.event));
    MUST(cudaStreamWaitEvent(nullptr, event));
    add<<<1, 1>>>(sum, 2);
    SAME(fetch(sum), 42);
    MUST(cudaIpcCloseMemHandle(sum));
    exit(differences != 0);
  }
  sum = zeros<int>(1);
  MUST(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  MUST(cudaIpcGetMemHandle(&handles.memory, sum));
  MUST(cudaIpcGetEventHandle(&handles.event, event));
  add<<<1, 1>>>(sum, 40);
  MUST(cudaEventRecord(event));
  SAME(write(channel[1], &handles, sizeof handles), sizeof handles);
  wait(&status);
  SAME(status, 0);
  SAME(fetch(sum), 42);
}

int main() { return run_cases(); }
