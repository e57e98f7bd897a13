/* The process sees the ranks of the costs, so that neither their scale nor an outlier matters.
 *
 * The points are first the trials and then the candidates. The process is conditioned on the trials, and on each
 * candidate that joins the batch as if it had come out as expected, which steers the rest of the batch away from it.
 *
 * A point's mean is cheap, and its variance costs the square of the trials. But each step towards it lowers the
 * expected improvement, so most candidates are out of the race after a few. */
#include "search/model.h"

#include "search/kernel.h"

#include <math.h>

enum {
    MOST_TRIALS = 256, /* the cost of a round grows with the cube of this */
    STEPS_AT_ONCE = 16,
};
/* An improvement counts from this far below the best score. Otherwise the budget goes on the best point's copies along
 * axes that do nothing, each of which may be better by noise alone. */
static const double MARGIN = 0.5;

struct belief {
    /* Its row of the Cholesky factor, as far as `steps`. From there on, its correlations with the trials. */
    float *row;
    size_t steps;
    double mean, variance, gain;
};

struct model {
    struct kernel kernel;
    struct belief *beliefs; /* for each point */
    size_t count, trials;
    struct ids given; /* the points that it is conditioned on, in order. Their rows end with the diagonal */
    double goal;      /* the score from which an improvement counts */
};

/* The inverse of the normal distribution, by Newton's method, which from 0 cannot overshoot. */
static double normal_score(double share)
{
    double x = 0;
    for (int i = 0; i < 32; i++)
        x -= (erfc(-x / M_SQRT2) / 2 - share) * sqrt(2 * M_PI) * exp(x * x / 2);
    return x;
}

static bool tie(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static double score_of(const struct trial *trials, size_t count, size_t number)
{
    size_t first = number, last = number;
    while (first && tie(trials[first - 1].cost, trials[number].cost))
        first--;
    while (last + 1 < count && tie(trials[last + 1].cost, trials[number].cost))
        last++;
    return normal_score((double)(first + last + 1) / 2 / (double)count);
}

/* Conditions a point on the given ones before `end`. */
static void advance(const struct model *model, size_t point, size_t end)
{
    struct belief *belief = &model->beliefs[point];
    float *row = belief->row;
    for (size_t step = belief->steps; step < end && step < model->given.len; step = ++belief->steps) {
        const float *given = model->beliefs[model->given.items[step]].row;
        if (step >= model->trials)
            row[step] = kernel_correlation(&model->kernel, model->given.items[step], point);
        row[step] = (row[step] - kernel_dot(given, row, step)) / given[step];
        belief->variance -= row[step] * row[step];
    }
    belief->variance = fmax(belief->variance, 1e-12);
}

static void condition_on(struct model *model, size_t point, struct arena *arena)
{
    struct belief *belief = &model->beliefs[point];
    advance(model, point, model->given.len);
    belief->row[belief->steps] = (float)sqrt(belief->variance + KERNEL_NOISE);
    belief->gain = -INFINITY;
    VEC_ADD(arena, &model->given, (uint32_t)point);
}

static double expected_improvement(const struct belief *belief, double goal)
{
    double deviation = sqrt(belief->variance), z = (goal - belief->mean) / deviation;
    return deviation * (z * erfc(-z / M_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

/* A mean is the correlations times the weights that solve L L' weights = scores. */
static void find_means(struct model *model, const double *scores, struct arena *arena)
{
    float *weights = ARENA_ARRAY(arena, float, model->trials);
    for (size_t i = 0; i < model->trials; i++) {
        const float *row = model->beliefs[i].row;
        weights[i] = ((float)scores[i] - kernel_dot(row, weights, i)) / row[i];
    }
    for (size_t i = model->trials; i--;) {
        const float *row = model->beliefs[i].row;
        weights[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            weights[j] -= row[j] * weights[i];
    }
    for (size_t point = model->trials; point < model->count; point++) {
        struct belief *belief = &model->beliefs[point];
        belief->mean = kernel_dot(belief->row, weights, model->trials);
        belief->gain = expected_improvement(belief, model->goal);
    }
}

static size_t most_promising(const struct model *model)
{
    size_t found = model->trials;
    double most = -INFINITY;
    for (size_t point = model->trials; point < model->count; point++) {
        struct belief *belief = &model->beliefs[point];
        while (belief->gain > most && belief->steps < model->given.len) {
            advance(model, point, belief->steps + STEPS_AT_ONCE);
            belief->gain = expected_improvement(belief, model->goal);
        }
        if (belief->gain > most) {
            most = belief->gain;
            found = point;
        }
    }
    return found;
}

void model_choose(struct space *space, const struct trial *trials, size_t trial_count, const uint32_t **candidates,
                  size_t candidate_count, size_t wanted)
{
    struct arena arena = {0};
    size_t known = trial_count < MOST_TRIALS ? trial_count : MOST_TRIALS, count = known + candidate_count;
    struct model model = {.beliefs = ARENA_ARRAY(&arena, struct belief, count), .count = count, .trials = known};
    const uint32_t **points = ARENA_ARRAY(&arena, const uint32_t *, count);
    float **rows = ARENA_ARRAY(&arena, float *, count);
    for (size_t i = 0; i < count; i++) {
        points[i] = i < known ? trials[i].point : candidates[i - known];
        rows[i] = ARENA_ARRAY(&arena, float, known + wanted + 3);
        model.beliefs[i] = (struct belief){.row = rows[i], .variance = 1};
    }
    double *scores = ARENA_ARRAY(&arena, double, known);
    for (size_t i = 0; i < known; i++)
        scores[i] = score_of(trials, trial_count, i);
    model.goal = scores[0] - MARGIN;
    kernel_init(&model.kernel, space, points, count, &arena);
    kernel_fit(&model.kernel, scores, known, &arena);
    kernel_correlate_all(&model.kernel, count, known, rows);
    for (size_t i = 0; i < known; i++)
        condition_on(&model, i, &arena);
    find_means(&model, scores, &arena);
    for (size_t i = 0; i < wanted; i++) {
        size_t point = most_promising(&model);
        candidates[i] = points[point];
        condition_on(&model, point, &arena);
    }
    arena_release(&arena);
}
