/* A stand-in for an accelerator's memory: a fixed budget, handed out in order and never given back. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1024 * 1024)

struct device {
    float *memory;
    size_t size, used; /* in floats */
};

static inline struct device device_open(size_t mib)
{
    struct device device = {.memory = aligned_alloc(64, mib * MIB), .size = mib * MIB / sizeof(float)};
    if (!device.memory) {
        fprintf(stderr, "this host cannot spare %zu MiB for the device\n", mib);
        exit(EXIT_FAILURE);
    }
    return device;
}

static inline void device_close(struct device *device)
{
    free(device->memory);
}

static inline double device_mib(size_t floats)
{
    return (double)(floats * sizeof(float)) / MIB;
}

/* Returns count zeros, or ends the program. Writing them now keeps page faults out of the timings. */
static inline float *device_alloc(struct device *device, const char *name, size_t count)
{
    if (count > device->size - device->used) {
        fprintf(stderr, "out of memory: %s needs %.1f MiB, but %.1f of %.0f MiB are free\n", name, device_mib(count),
                device_mib(device->size - device->used), device_mib(device->size));
        exit(EXIT_FAILURE);
    }
    float *floats = device->memory + device->used;
    device->used += count;
    return memset(floats, 0, count * sizeof(float));
}

#endif
