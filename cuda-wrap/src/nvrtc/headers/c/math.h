#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

// As under nvcc, `pow` alone takes arguments of mixed types. NVRTC's own overloads win where they fit exactly.
// The guard is there because <math.h> and <cmath> are two files.
#ifndef __CUDA_WRAP_POW
#define __CUDA_WRAP_POW
namespace __cuda_wrap {
template <class T> struct number {};
template <> struct number<int> { typedef double type; };
template <> struct number<unsigned> : number<int> {};
template <> struct number<long> : number<int> {};
template <> struct number<unsigned long> : number<int> {};
template <> struct number<long long> : number<int> {};
template <> struct number<unsigned long long> : number<int> {};
template <> struct number<float> : number<int> {};
template <> struct number<double> : number<int> {};
}
template <class A, class B, class = typename __cuda_wrap::number<B>::type>
__device__ inline typename __cuda_wrap::number<A>::type pow(A a, B b) { return pow(double(a), double(b)); }
#endif

namespace std {
using ::abs; using ::isfinite; using ::isinf; using ::isnan; using ::signbit; using ::acos; using ::acosf;
using ::acosh; using ::acoshf; using ::asin; using ::asinf; using ::asinh; using ::asinhf; using ::atan;
using ::atanf; using ::atan2; using ::atan2f; using ::atanh; using ::atanhf; using ::cbrt; using ::cbrtf;
using ::ceil; using ::ceilf; using ::copysign; using ::copysignf; using ::cos; using ::cosf; using ::cosh;
using ::coshf; using ::erf; using ::erff; using ::erfc; using ::erfcf; using ::exp; using ::expf; using ::exp2;
using ::exp2f; using ::expm1; using ::expm1f; using ::fabs; using ::fabsf; using ::fdim; using ::fdimf;
using ::floor; using ::floorf; using ::fma; using ::fmaf; using ::fmax; using ::fmaxf; using ::fmin; using ::fminf;
using ::fmod; using ::fmodf; using ::frexp; using ::frexpf; using ::hypot; using ::hypotf; using ::ilogb;
using ::ilogbf; using ::ldexp; using ::ldexpf; using ::lgamma; using ::lgammaf; using ::llrint; using ::llrintf;
using ::llround; using ::llroundf; using ::log; using ::logf; using ::log10; using ::log10f; using ::log1p;
using ::log1pf; using ::log2; using ::log2f; using ::logb; using ::logbf; using ::lrint; using ::lrintf;
using ::lround; using ::lroundf; using ::modf; using ::modff; using ::nan; using ::nanf; using ::nearbyint;
using ::nearbyintf; using ::nextafter; using ::nextafterf; using ::pow; using ::powf; using ::remainder;
using ::remainderf; using ::remquo; using ::remquof; using ::rint; using ::rintf; using ::round; using ::roundf;
using ::scalbln; using ::scalblnf; using ::scalbn; using ::scalbnf; using ::sin; using ::sinf; using ::sinh;
using ::sinhf; using ::sqrt; using ::sqrtf; using ::tan; using ::tanf; using ::tanh; using ::tanhf; using ::tgamma;
using ::tgammaf; using ::trunc; using ::truncf;
}
