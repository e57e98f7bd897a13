#include "search/kernel.h"

#include <math.h>

/* A step of the fit costs the cube of the points. */
enum { MOST_FITTED = 80, FIT_STEPS = 6, MOST_ALIGNMENT = 8 };

static const four_floats ORDERED = {0.1F, 0.5F, 0.2F}, UNORDERED = {0.25F};
/* In the logarithm of a weight, whose prior has a deviation of 1. */
static const float FIRST_STEP = 0.5F;

void kernel_init(struct kernel *kernel, struct space *space, const uint32_t *const *points, size_t count,
                 struct arena *arena)
{
    four_floats *features = ARENA_ARRAY(arena, four_floats, count * space->axes);
    *kernel = (struct kernel){.axes = space->axes, .features = features};
    uint32_t counts[SPACE_MOST_AXES];
    uint64_t ordered = 0;
    for (size_t i = 0; i < count; i++) {
        space_holds(space, points[i], counts);
        for (size_t axis = 0; axis < space->axes; axis++) {
            int zeros = __builtin_ctzll((uint64_t)space->whole(space, points[i], axis) | 1U << MOST_ALIGNMENT);
            float position = (float)points[i][axis];
            *features++ =
                (four_floats){position, position / fmaxf((float)counts[axis] - 1, 1), (float)zeros / MOST_ALIGNMENT};
            ordered |= (uint64_t)(counts[axis] > 2) << axis;
        }
    }
    ordered &= ~space->unordered;
    for (size_t axis = 0; axis < space->axes; axis++)
        kernel->weights[axis] = ordered >> axis & 1 ? ORDERED : UNORDERED;
}

/* min(|a - b|, 1). A comparison gives all bits or none. */
static four_floats difference(four_floats a, four_floats b)
{
    typedef int32_t four_masks __attribute__((vector_size(sizeof(four_floats))));
    four_floats ones = {1, 1, 1, 1};
    four_masks distance = (four_masks)(a - b) & INT32_MAX, near = (four_floats)distance < ones;
    return (four_floats)((distance & near) | ((four_masks)ones & ~near));
}

static float total(four_floats sums)
{
    return sums[0] + sums[1] + sums[2] + sums[3];
}

float kernel_correlation(const struct kernel *kernel, size_t a, size_t b)
{
    const four_floats *first = kernel->features + a * kernel->axes, *second = kernel->features + b * kernel->axes;
    four_floats sums = {0};
    for (size_t axis = 0; axis < kernel->axes; axis++)
        sums += kernel->weights[axis] * difference(first[axis], second[axis]);
    return expf(-total(sums));
}

/* An axis has few distinct values, so the distances along it are computed once for each. */
static void add_distances(const struct kernel *kernel, size_t axis, size_t count, size_t known, float *const *rows)
{
    struct arena arena = {0};
    struct map values = {0};
    float **distances = ARENA_ARRAY(&arena, float *, count);
    for (size_t point = 0; point < count; point++) {
        const four_floats *own = &kernel->features[point * kernel->axes + axis];
        float **of_value = &distances[map_add(&values, (const char *)own, sizeof *own)];
        if (!*of_value) {
            *of_value = ARENA_ARRAY(&arena, float, known + 3);
            for (size_t i = 0; i < known; i++)
                (*of_value)[i] =
                    total(kernel->weights[axis] * difference(*own, kernel->features[i * kernel->axes + axis]));
        }
        const four_floats *added = (const four_floats *)*of_value;
        four_floats *sums = (four_floats *)rows[point];
        for (size_t i = 0; i < (known + 3) / 4; i++)
            sums[i] += added[i];
    }
    map_release(&values);
    arena_release(&arena);
}

void kernel_correlate_all(const struct kernel *kernel, size_t count, size_t known, float *const *rows)
{
    for (size_t axis = 0; axis < kernel->axes; axis++)
        add_distances(kernel, axis, count, known, rows);
    for (size_t point = 0; point < count; point++)
        for (size_t i = 0; i < known; i++)
            rows[point][i] = expf(-rows[point][i]);
}

/* Two sums, so that each addition need not wait for the last. */
float kernel_dot(const float *a, const float *b, size_t count)
{
    four_floats even = {0}, odd = {0};
    for (; count >= 8; count -= 8, a += 8, b += 8) {
        even += *(const four_floats *)a * *(const four_floats *)b;
        odd += *(const four_floats *)(a + 4) * *(const four_floats *)(b + 4);
    }
    float sum = total(even + odd);
    while (count--)
        sum += a[count] * b[count];
    return sum;
}

/* Some of the scored points, spread evenly over them, and square matrices over those. */
struct fit {
    size_t count, points[MOST_FITTED];
    float scores[MOST_FITTED];
    float covariance[MOST_FITTED][MOST_FITTED];
    float factor[MOST_FITTED][MOST_FITTED];  /* L, where L L' is the covariance */
    float inverse[MOST_FITTED][MOST_FITTED]; /* of L' */
};

static void factorize(struct fit *fit, const struct kernel *kernel)
{
    for (size_t i = 0; i < fit->count; i++) {
        for (size_t j = 0; j < i; j++) {
            fit->covariance[i][j] = kernel_correlation(kernel, fit->points[i], fit->points[j]);
            fit->factor[i][j] =
                (fit->covariance[i][j] - kernel_dot(fit->factor[i], fit->factor[j], j)) / fit->factor[j][j];
        }
        fit->factor[i][i] = sqrtf(1 + KERNEL_NOISE - kernel_dot(fit->factor[i], fit->factor[i], i));
        for (size_t j = 0; j <= i; j++)
            fit->inverse[j][i] =
                ((float)(i == j) - kernel_dot(fit->factor[i] + j, fit->inverse[j] + j, i - j)) / fit->factor[i][i];
    }
}

/* Adds the slope of the scores' log likelihood along each weight: half the trace of (a a' - P) dK, where P is the
 * inverse of the covariance K, and a is P times the scores. */
static void add_slopes(const struct fit *fit, const struct kernel *kernel, four_floats *slopes)
{
    size_t count = fit->count;
    float whitened[MOST_FITTED] = {0}, a[MOST_FITTED];
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            whitened[i] += fit->inverse[j][i] * fit->scores[j];
    for (size_t i = 0; i < count; i++) {
        a[i] = kernel_dot(fit->inverse[i] + i, whitened + i, count - i);
        const four_floats *first = kernel->features + fit->points[i] * kernel->axes;
        for (size_t j = 0; j < i; j++) {
            const four_floats *second = kernel->features + fit->points[j] * kernel->axes;
            float precision = kernel_dot(fit->inverse[i] + i, fit->inverse[j] + i, count - i);
            float pull = (precision - a[i] * a[j]) * fit->covariance[i][j];
            for (size_t axis = 0; axis < kernel->axes; axis++)
                slopes[axis] += pull * difference(first[axis], second[axis]);
        }
    }
}

/* Each weight climbs by a step of its own, which is halved whenever it has gone too far. */
void kernel_fit(struct kernel *kernel, const double *scores, size_t count, struct arena *arena)
{
    struct fit *fit = ARENA_NEW(arena, struct fit);
    fit->count = count < MOST_FITTED ? count : MOST_FITTED;
    for (size_t i = 0; i < fit->count; i++) {
        fit->points[i] = i * count / fit->count;
        fit->scores[i] = (float)scores[fit->points[i]];
    }
    four_floats moved[SPACE_MOST_AXES] = {0}, steps[SPACE_MOST_AXES] = {0};
    for (int round = 0; round < FIT_STEPS; round++) {
        four_floats slopes[SPACE_MOST_AXES] = {0};
        factorize(fit, kernel);
        add_slopes(fit, kernel, slopes);
        for (size_t axis = 0; axis < kernel->axes; axis++) {
            four_floats slope = slopes[axis] * kernel->weights[axis] - moved[axis];
            for (int k = 0; k < 4; k++) {
                if (!round)
                    steps[axis][k] = copysignf(FIRST_STEP, slope[k]);
                else if (slope[k] * steps[axis][k] < 0)
                    steps[axis][k] /= -2;
                kernel->weights[axis][k] *= expf(steps[axis][k]);
            }
            moved[axis] += steps[axis];
        }
    }
}
