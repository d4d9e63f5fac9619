// The library of lib.rs, which works on float32 tensors on device 0. A function that returns text returns null, or an
// error that lasts until the thread's next one. Streams are named by DLPack's numbers. No pointer may be null unless
// lib.rs says so.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct DLManagedTensorVersioned;
typedef struct Tensor Tensor;

const char* extension_stream(intptr_t* out);
// These two call the deleters of the tensors that they are given, after an error too.
const char* extension_add(struct DLManagedTensorVersioned* a, struct DLManagedTensorVersioned* b, bool read_only,
                          Tensor** out);
const char* extension_scale(struct DLManagedTensorVersioned* tensor, float factor, intptr_t stream);
const char* extension_export(const Tensor* tensor, intptr_t stream, bool versioned, void** out);
void extension_free(Tensor* tensor);
size_t extension_bytes_in_use(void);
