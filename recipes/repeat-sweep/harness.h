/* Applies a layer BLOCKS times, each time to the result of the last. Times each block, and checks its answer.
 *
 * A kernel's source includes all that it needs, so one command builds it:
 *
 *     cc -O3 -DBATCH=2 -DBLOCKS=3 -o kernel flash.c -lm && ./kernel 32 profile.csv
 */
#ifndef HARNESS_H
#define HARNESS_H

#include "device.h"
#include "tensor.h"

#include <math.h>
#include <stdbool.h>
#include <time.h>

struct kernel {
    void *layer; /* the kernel's own state, which each function gets */
    /* Allocates the layer's weights and working memory. */
    void (*prepare)(void *layer, struct device *device);
    /* Adds the layer's result for all rows of in to out, which holds zeros. Only this is timed. */
    void (*run)(void *layer, const float *in, float *out);
    /* The same for one row, in plain loops and double precision. */
    void (*reference)(const void *layer, size_t row, const float *in, double *out);
};

/* The reference is slow, so it checks one row in 31: a prime, which meets every position within a tile. */
#define CHECK_STRIDE 31
#define TOLERANCE 1e-4

static inline long long harness_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline bool harness_check_row(const struct kernel *kernel, size_t row, const float *in, const float *out)
{
    double expected[WIDTH] = {0};
    kernel->reference(kernel->layer, row, in, expected);
    for (size_t i = 0; i < WIDTH; i++) {
        if (!isfinite(out[i]) || fabs(out[i] - expected[i]) > TOLERANCE * (1 + fabs(expected[i]))) {
            fprintf(stderr, "wrong answer: row %zu, column %zu is %g, not %g\n", row, i, out[i], expected[i]);
            return false;
        }
    }
    return true;
}

static inline bool harness_check(const struct kernel *kernel, const float *in, const float *out)
{
    /* From the last row down, since a loop that stops short shows there. */
    for (size_t from_end = 0; from_end < ROWS; from_end += CHECK_STRIDE) {
        size_t row = ROWS - 1 - from_end;
        if (!harness_check_row(kernel, row, in + row * WIDTH, out + row * WIDTH))
            return false;
    }
    return true;
}

/* The step between two blocks of a transformer. It keeps values near 1, however many blocks there are. */
static inline void harness_add_and_normalize(float *in, const float *out)
{
    for (size_t start = 0; start < ROWS * WIDTH; start += WIDTH) {
        float squares = 0;
        for (size_t i = start; i < start + WIDTH; i++) {
            in[i] += out[i];
            squares += in[i] * in[i];
        }
        tensor_scale(in + start, WIDTH, 1 / sqrtf(squares / WIDTH));
    }
}

static inline bool harness_run_blocks(const struct kernel *kernel, struct device *device, long long *nanoseconds)
{
    float *in = device_alloc(device, "input", ROWS * WIDTH);
    float *out = device_alloc(device, "output", ROWS * WIDTH);
    tensor_fill(in, ROWS * WIDTH, 2, 1);
    kernel->prepare(kernel->layer, device);

    for (int block = 0; block < BLOCKS; block++) {
        memset(out, 0, ROWS * WIDTH * sizeof *out);
        long long start = harness_nanoseconds();
        kernel->run(kernel->layer, in, out);
        nanoseconds[block] = harness_nanoseconds() - start;

        if (!harness_check(kernel, in, out))
            return false;
        harness_add_and_normalize(in, out);
    }
    printf("check passed, in %.1f of %.0f MiB\n", device_mib(device->used), device_mib(device->size));
    return true;
}

static inline bool harness_write_profile(const char *path, const long long *nanoseconds)
{
    FILE *file = fopen(path, "w");
    if (file) {
        fprintf(file, "block,nanoseconds\n");
        for (int block = 0; block < BLOCKS; block++)
            fprintf(file, "%d,%lld\n", block + 1, nanoseconds[block]);
        bool written = !ferror(file);
        if (fclose(file) == 0 && written)
            return true;
    }
    perror(path);
    return false;
}

static inline int harness_main(const struct kernel *kernel, int argc, char **argv)
{
    char *end = NULL;
    unsigned long mib = argc == 3 ? strtoul(argv[1], &end, 10) : 0;
    if (mib == 0 || mib > SIZE_MAX / MIB || *end != '\0') {
        fprintf(stderr, "usage: %s MEMORY-IN-MIB PROFILE.csv\n", argv[0]);
        return 2;
    }

    long long nanoseconds[BLOCKS];
    struct device device = device_open(mib);
    bool passed = harness_run_blocks(kernel, &device, nanoseconds) && harness_write_profile(argv[2], nanoseconds);
    device_close(&device);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
