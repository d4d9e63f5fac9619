// A kernel for each way of declaring one, and parameters of every kind. tests/handles/signatures.rs names their types.

#include <cuda.h>

#include <cstddef>
#include <cstdint>

// Each of these stores its own number, which shows that a field launches the right kernel.
#define STORES(name, number) __global__ void name(int* out) { *out = number; }

extern "C" STORES(plain, 1)
STORES(mangled, 2)
static STORES(internal, 3)
namespace outer { namespace inner { extern "C" STORES(nested, 4) } }
namespace left { STORES(twin, 5) }
namespace right { STORES(twin, 6) }
extern "C" STORES(type, 7)
STORES(self, 8)
STORES(load, 9)
STORES(CamelCase, 10)
extern "C" STORES(f, 11)
template <int N> STORES(numbered, N)

// Neither is a kernel, and each shares a kernel's name.
__device__ inline int plain(int value) { return value; }
template <class T> void mangled(T, T) {}

__global__ void fill(int* out, int value) { *out = value; }
__global__ void fill(int* out, float value) { *out = -int(value); }

#if __CUDA_ARCH__ >= 800
extern "C" STORES(from_ampere, 80)
#endif

__device__ int counter;
extern "C" __global__ void no_parameters() { ++counter; }

enum class Mode : unsigned char { Add, Multiply };
namespace shapes {
template <class T> struct alignas(2 * sizeof(T)) Pair { T first, second; };
}
struct Hidden;
typedef const float* __restrict__ Input;

extern "C" __global__ void combine(shapes::Pair<int> pair, Mode mode, bool negate, int4 more, int* out) {
    int value = (mode == Mode::Add ? pair.first + pair.second : pair.first * pair.second) + more.w;
    *out = negate ? -value : value;
}

extern "C" __global__ void numbers(char, signed char, unsigned char, short, uint16_t, int, unsigned, long long, int64_t,
                                   size_t, float, double, bool) {}
extern "C" __global__ void pointers(Input, volatile int*, const volatile int*, float* const, const void*, void*,
                                    const float* const*, void**, const float (*)[4], double[3], bool*, Hidden*) {}
extern "C" __global__ void vectors(char2, uchar4, float1, float3, ulonglong2, dim3, const float4*) {}
extern "C" __global__ void objects(cudaTextureObject_t, cudaSurfaceObject_t, const CUtensorMap) {}

#define FOUR(x) int x##0, int x##1, int x##2, int x##3
#define TWENTY FOUR(a), FOUR(b), FOUR(c), FOUR(d), FOUR(e)
extern "C" __global__ void longest_tuple(TWENTY, int, int, int last, int* out) { *out = a0 + last; }
extern "C" __global__ void too_long(TWENTY, FOUR(g), int* out) { *out = a0 + g3; }
