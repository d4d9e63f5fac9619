#include "spring.cuh"

__device__ float force(Spring spring, float position) { return spring.stiffness * (spring.anchor - position); }
