#pragma once

struct Spring {
    float anchor, stiffness;
};

// Defined in spring.cu, and called from both other files.
__device__ float force(Spring spring, float position);
