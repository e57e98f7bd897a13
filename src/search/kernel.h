/* How alike two points' costs are expected to be: exp(-d), where d is a weighted sum of how much their features differ,
 * each by at most 1. Floats are precise enough beside the noise. */
#pragma once

#include "search/space.h"

#define KERNEL_NOISE 0.02F

/* Arithmetic on these takes all four at once. */
typedef float four_floats __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float)), may_alias));

/* A point has three features for each axis: its position in the list, which tells whether two values differ at all;
 * that as a share of the list; and the power of two that divides the value. */
struct kernel {
    size_t axes;
    const four_floats *features;
    four_floats weights[SPACE_MOST_AXES];
};

/* A kernel over these points of the space, which it then knows by their numbers. */
void kernel_init(struct kernel *kernel, struct space *space, const uint32_t *const *points, size_t count,
                 struct arena *arena);
float kernel_correlation(const struct kernel *kernel, size_t a, size_t b);
/* Sets each of `rows`, one for each of `count` points, to that point's correlations with the first `known`. The rows
 * come zeroed, with room for three more. */
void kernel_correlate_all(const struct kernel *kernel, size_t count, size_t known, float *const *rows);
/* Moves the weights towards those that best explain the scores of the first points. */
void kernel_fit(struct kernel *kernel, const double *scores, size_t count, struct arena *arena);

float kernel_dot(const float *a, const float *b, size_t count);
