// The kernels of the example `texture`.

#include "indexing.cuh"

// Turns `tile` about the middle of a square canvas. A coordinate of 1 is the tile's whole width.
extern "C" __global__ void turn(cudaTextureObject_t tile, cudaSurfaceObject_t canvas, unsigned side, float cosine,
                                float sine) {
    unsigned x = global_x(), y = global_y();
    if (x >= side || y >= side) return;
    float u = (x + 0.5f) / side - 0.5f, v = (y + 0.5f) / side - 0.5f;
    float brightness = tex2D<float>(tile, cosine * u - sine * v, sine * u + cosine * v);
    surf2Dwrite(brightness, canvas, x * sizeof(float), y);
}

// Halves the height of the canvas, and looks up a letter for each brightness. A read between two rows averages them.
extern "C" __global__ void draw(cudaTextureObject_t canvas, cudaTextureObject_t palette, unsigned char* letters,
                                unsigned side) {
    unsigned x = global_x(), y = global_y();
    if (x >= side || y >= side / 2) return;
    letters[y * side + x] = tex1D<unsigned char>(palette, tex2D<float>(canvas, x + 0.5f, 2 * y + 1.0f));
}
