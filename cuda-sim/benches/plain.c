// What kernels.cu computes, as plain loops. `plain KERNEL N` prints the least CPU time of three runs, in seconds,
// and a digest of the result. simulator.rs makes the same inputs and the same digest.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ELEMENTS = 1 << 22 };

static void sgemm(const float *a, const float *b, float *out, int n) {
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            out[row * n + column] = sum;
        }
    }
}

static void transpose(const float *a, const float *b, float *out, int n) {
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) out[column * n + row] = a[row * n + column];
    }
}

static void add(const float *a, const float *b, float *out, int n) {
    for (int i = 0; i < n; i++) out[i] = a[i] + b[i];
}

static void sum(const float *a, const float *b, float *out, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += a[i];
    out[0] = sum;
}

int main(int count, char **arguments) {
    float *a = calloc(ELEMENTS, 4), *b = calloc(ELEMENTS, 4), *out = calloc(ELEMENTS, 4);
    if (count != 3 || !a || !b || !out) return 1;
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        a[i] = i * 2654435761u >> 30;
        b[i] = i * 2246822519u >> 29;
    }
    const char *name = arguments[1];
    // Volatile, so that the compiler keeps each run.
    void (*volatile loop)(const float *, const float *, float *, int) =
        !strcmp(name, "sgemm") ? sgemm : !strcmp(name, "transpose") ? transpose : !strcmp(name, "add") ? add : sum;
    double least = 1e9;
    for (int run = 0; run < 3; run++) {
        const clock_t start = clock();
        loop(a, b, out, atoi(arguments[2]));
        const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds < least) least = seconds;
    }
    uint32_t digest = 0;
    for (int i = 0; i < ELEMENTS; i++) digest = digest * 31 + (uint32_t)out[i];
    printf("%f %u\n", least, digest);
}
