#include "unit.h"

#include "report/ranking.h"
#include "table/stats.h"

#include <math.h>

#define SAMPLES(...) ((struct samples){(const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))})

static void assert_p(struct samples a, struct samples b, double expected)
{
    assert_true(fabs(ranking_p_value(a, b) - expected) < 1e-12);
    assert_true(fabs(ranking_p_value(b, a) - expected) < 1e-12);
}

/* From SciPy 1.18: mannwhitneyu with every permutation, and for the large samples with method="asymptotic". */
static void p_values_agree_with_scipy(void **state)
{
    (void)state;
    assert_p(SAMPLES(1, 2, 3), SAMPLES(4, 5, 6), 0.1);
    assert_p(SAMPLES(1, 2, 3, 4), SAMPLES(5, 6, 7, 8), 0.02857142857142857);
    assert_p(SAMPLES(1, 3, 5, 7, 9), SAMPLES(2, 4, 6, 8, 10, 12), 0.42857142857142855);
    assert_p(SAMPLES(1, 2, 2, 3, 3, 3), SAMPLES(3, 3, 4, 4, 5, 6, 6), 0.011655011655011656);
    assert_p(SAMPLES(5, 5, 5), SAMPLES(5, 5, 5, 5), 1);
    double a[30], b[40];
    for (int i = 0; i < 30; i++)
        a[i] = floor(i / 2.0);
    for (int i = 0; i < 40; i++)
        b[i] = 3 + floor(i / 3.0) * 1.5;
    assert_p((struct samples){a, 30}, (struct samples){b, 40}, 0.0003731681501371795);
}

static void a_lead_has_a_direction(void **state)
{
    (void)state;
    assert_true(ranking_is_below(SAMPLES(1, 2, 3, 4), SAMPLES(5, 6, 7, INFINITY)));
    assert_false(ranking_is_below(SAMPLES(5, 6, 7, 8), SAMPLES(1, 2, 3, 4)));
    assert_false(ranking_is_below(SAMPLES(1, 2, 3), SAMPLES(4, 5, 6)));
}

/* A factor of 1 or more, with a long tail. */
static double noise(unsigned short *seed)
{
    return 1 + 0.05 * pow(-log(1 - erand48(seed)), 2);
}

static void equal_cells_are_seldom_told_apart(void **state)
{
    (void)state;
    enum { TRIALS = 2000, CELLS = 5, REPS = 7 };
    unsigned short seed[3] = {1, 2, 3};
    int told = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double cells[CELLS][REPS];
        int best = 0, next = -1;
        for (int cell = 0; cell < CELLS; cell++) {
            for (int rep = 0; rep < REPS; rep++)
                cells[cell][rep] = noise(seed);
            stats_sort(cells[cell], REPS);
            if (cells[cell][REPS / 2] < cells[best][REPS / 2])
                next = best, best = cell;
            else if (cell && (next < 0 || cells[cell][REPS / 2] < cells[next][REPS / 2]))
                next = cell;
        }
        told += ranking_is_below((struct samples){cells[best], REPS}, (struct samples){cells[next], REPS});
    }
    assert_in_range(told, 0, TRIALS / 20);
}

/* The machine slows down by 1% with each run, and the two sides take turns to go first. */
static void paired_interval_covers_the_truth_under_drift(void **state)
{
    (void)state;
    enum { TRIALS = 4000 };
    static const size_t counts[] = {6, 10, 15, 30};
    const double truth = 1.05;
    unsigned short seed[3] = {4, 5, 6};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int covered = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double ratios[30], low, high;
            for (size_t pair = 0; pair < counts[i]; pair++) {
                double baseline = pow(1.01, (double)(2 * pair + pair % 2)) * noise(seed);
                ratios[pair] = truth * pow(1.01, (double)(2 * pair + 1 - pair % 2)) * noise(seed) / baseline;
            }
            stats_sort(ratios, counts[i]);
            assert_true(stats_median_interval(ratios, counts[i], &low, &high));
            covered += low <= truth && truth <= high;
        }
        assert_in_range(covered, TRIALS * 95 / 100, TRIALS - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(p_values_agree_with_scipy),
        cmocka_unit_test(a_lead_has_a_direction),
        cmocka_unit_test(equal_cells_are_seldom_told_apart),
        cmocka_unit_test(paired_interval_covers_the_truth_under_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
