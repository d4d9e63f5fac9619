// A C program that gives the Rust library DLPack tensors and takes some back. It declares the few driver functions
// and DLPack structures that it needs, so it builds without their headers.

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "extension.h"

typedef struct CUctx_st* CUcontext;
typedef struct CUstream_st* CUstream;
typedef struct CUevent_st* CUevent;
typedef unsigned long long CUdeviceptr;

int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(CUcontext* context, int device);
int cuCtxGetCurrent(CUcontext* context);
int cuCtxSetCurrent(CUcontext context);
int cuStreamCreate(CUstream* stream, unsigned flags);
int cuStreamSynchronize(CUstream stream);
int cuStreamDestroy_v2(CUstream stream);
int cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags);
int cuEventCreate(CUevent* event, unsigned flags);
int cuEventRecord(CUevent event, CUstream stream);
int cuEventDestroy_v2(CUevent event);
int cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream);
int cuMemFreeAsync(CUdeviceptr address, CUstream stream);
int cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream);
int cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream);
int cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream);

enum { ON_CPU = 1, ON_CUDA = 2, INTEGER = 0, FLOAT = 2, READ_ONLY = 1, ROWS = 2, COLUMNS = 3, LEN = ROWS * COLUMNS };

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void* manager;
    void (*deleter)(struct DLManagedTensorVersioned*);
    uint64_t flags;
    CUdeviceptr data;
    int32_t device_type, device_id, axes;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} Managed;

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, "does not hold"))
#define CUDA(call) REQUIRE((call) == 0)
#define EXTENSION(call) fail(#call, call)

// Ends the program if there is an error.
static void fail(const char* what, const char* error) {
    if (!error) return;
    fprintf(stderr, "%s: %s\n", what, error);
    _Exit(1);
}

static int mentions(const char* error, const char* part) { return error && strstr(error, part); }

static CUstream stream;
static int made, deleted;
static Managed* left_at_exit;

static void delete_ours(Managed* tensor) {
    CUDA(cuMemFreeAsync(tensor->data, stream));
    free(tensor);
    ++deleted;
}

// A matrix of the numbers 0 to 5, ready for the stream `consumer`.
static Managed* produce(intptr_t consumer) {
    static int64_t shape[] = {ROWS, COLUMNS}, strides[] = {COLUMNS, 1};
    static const float numbers[LEN] = {0, 1, 2, 3, 4, 5};
    Managed* tensor = malloc(sizeof *tensor);
    REQUIRE(tensor);
    *tensor = (Managed){1, 0, NULL, delete_ours, 0, 0, ON_CUDA, 0, 2, FLOAT, 32, 1, shape, strides, 0};
    CUevent ready;
    CUDA(cuMemAllocAsync(&tensor->data, sizeof numbers, stream));
    CUDA(cuMemcpyHtoDAsync_v2(tensor->data, numbers, sizeof numbers, stream));
    CUDA(cuEventCreate(&ready, 0));
    CUDA(cuEventRecord(ready, stream));
    CUDA(cuStreamWaitEvent((CUstream)consumer, ready, 0));
    CUDA(cuEventDestroy_v2(ready));
    ++made;
    return tensor;
}

static void require_multiples(CUdeviceptr data, float factor) {
    float host[LEN];
    CUDA(cuMemcpyDtoHAsync_v2(host, data, sizeof host, stream));
    CUDA(cuStreamSynchronize(stream));
    for (int i = 0; i < LEN; ++i) REQUIRE(host[i] == factor * (float)i);
}

// The library's sum of two matrices, ready for the stream `consumer`.
static Managed* sum_for(intptr_t consumer, bool read_only) {
    intptr_t theirs;
    Tensor* sum = NULL;
    void* managed;
    EXTENSION(extension_stream(&theirs));
    EXTENSION(extension_add(produce(theirs), produce(theirs), read_only, &sum));
    REQUIRE(mentions(extension_export(sum, 0, true, &managed), "not a DLPack stream"));
    if (read_only) REQUIRE(mentions(extension_export(sum, 1, false, &managed), "read-only"));
    EXTENSION(extension_export(sum, consumer, true, &managed));
    extension_free(sum);
    return managed;
}

static void* delete_theirs(void* tensor) {
    ((Managed*)tensor)->deleter(tensor);
    return NULL;
}

static void there_and_back(void) {
    Managed* sum = sum_for((intptr_t)stream, false);
    REQUIRE(sum->major == 1 && sum->flags == 0 && sum->device_type == ON_CUDA && sum->code == FLOAT);
    REQUIRE(sum->axes == 2 && sum->shape[0] == ROWS && sum->strides[0] == COLUMNS && sum->strides[1] == 1);
    require_multiples(sum->data + sum->byte_offset, 2);
    EXTENSION(extension_scale(sum, 5, (intptr_t)stream));
    REQUIRE(extension_bytes_in_use() == 0);
}

// The consumer destroys its stream and calls the deleter on another thread, while its copy is still pending.
static void a_hasty_consumer(void) {
    CUstream brief;
    CUdeviceptr copy;
    pthread_t thread;
    CUDA(cuStreamCreate(&brief, 1));
    Managed* sum = sum_for((intptr_t)brief, false);
    CUDA(cuMemAllocAsync(&copy, LEN * sizeof(float), brief));
    CUDA(cuMemcpyDtoDAsync_v2(copy, sum->data, LEN * sizeof(float), brief));
    CUDA(cuStreamDestroy_v2(brief));
    REQUIRE(!pthread_create(&thread, NULL, delete_theirs, sum) && !pthread_join(thread, NULL));
    REQUIRE(extension_bytes_in_use() == 0);
    require_multiples(copy, 2);
    CUDA(cuMemFreeAsync(copy, stream));
}

static void bad_tensors(void) {
    static int64_t transposed[] = {1, ROWS};
    const char* errors[] = {"host memory", "on device 7", "holds int32", "not contiguous", "read-only", "version"};
    for (int i = 0; i < 6; ++i) {
        Managed* tensor = produce((intptr_t)stream);
        if (i == 0) tensor->device_type = ON_CPU;
        if (i == 1) tensor->device_id = 7;
        if (i == 2) tensor->code = INTEGER;
        if (i == 3) tensor->strides = transposed;
        if (i == 4) tensor->flags = READ_ONLY;
        if (i == 5) tensor->major = 2;
        REQUIRE(mentions(extension_scale(tensor, 2, (intptr_t)stream), errors[i]) && deleted == made);
    }
}

static void after_the_driver_has_shut_down(void) {
    delete_theirs(left_at_exit);
    puts("C host: tensors pass both ways, bad ones are refused, and each deleter has run once");
}

int main(void) {
    CUcontext primary, current;
    // Handlers run in reverse, so this one follows the driver's.
    REQUIRE(!atexit(after_the_driver_has_shut_down));
    CUDA(cuInit(0));
    CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
    CUDA(cuCtxSetCurrent(primary));
    CUDA(cuStreamCreate(&stream, 1));

    there_and_back();
    a_hasty_consumer();
    bad_tensors();
    left_at_exit = sum_for(1, true);
    REQUIRE(left_at_exit->flags == READ_ONLY && deleted == made);
    CUDA(cuCtxGetCurrent(&current));
    REQUIRE(current == primary);
    return 0;
}
