extern "C" __global__ void c(const float (*)[4], unsigned long long**) {}
namespace a {
struct P { double x, y; };
__global__ void k(P) {}
}
template <int> __global__ void t() {}
