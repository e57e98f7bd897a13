#include "unit.h"

#include "stats_values.h"
#include "table/stats.h"

#include <math.h>

static void assert_near(double got, double expected)
{
    if (!(fabs(got - expected) <= 1e-12 * fabs(expected)))
        fail_msg("%.17g is not %.17g", got, expected);
}

static void statistics_agree_with_scipy(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        struct reference known = references[i];
        stats_sort(known.samples, known.count);
        assert_near(stats_median(known.samples, known.count), known.median);
        assert_near(stats_stddev(known.samples, known.count), known.stddev);
        assert_near(stats_mad(known.samples, known.count), known.mad);
        assert_near(stats_geomean(known.samples, known.count), known.geomean);
        for (size_t j = 0; j < COUNT_OF(percents); j++)
            assert_near(stats_percentile(known.samples, known.count, percents[j]), known.percentiles[j]);
    }
}

static void intervals_agree_with_scipy(void **state)
{
    (void)state;
    size_t most = intervals[COUNT_OF(intervals) - 1][0];
    double *ranks = xcalloc(most, sizeof *ranks), low, high;
    for (size_t i = 0; i < most; i++)
        ranks[i] = (double)i;
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        assert_true(stats_median_interval(ranks, intervals[i][0], &low, &high));
        assert_int_equal((size_t)low, intervals[i][1]);
        assert_int_equal((size_t)high, intervals[i][0] - 1 - intervals[i][1]);
    }
    assert_false(stats_median_interval(ranks, 5, &low, &high));
    free(ranks);
}

static void what_does_not_exist_is_nan(void **state)
{
    (void)state;
    const double samples[] = {-1, 0, 2, INFINITY};
    assert_true(isnan(stats_median(samples, 0)) && isnan(stats_mad(samples, 0)));
    assert_true(isnan(stats_stddev(samples, 1)) && isnan(stats_percentile(samples, 2, 101)));
    assert_true(isnan(stats_geomean(samples, 3)) && stats_geomean(samples + 1, 2) == 0);
    assert_true(stats_percentile(samples + 1, 3, 50) == 2 && stats_percentile(samples, 4, 90) == INFINITY);
}

static void the_median_of_values_keeps_the_middle_one(void **state)
{
    (void)state;
    struct value odd[] = {value_int(9), {.kind = VALUE_FLOAT, .number = 3.1, .text = "3.10"}, value_int(1)};
    assert_string_equal(stats_median_value(odd, 3).text, "3.10");
    assert_near(stats_median_value((struct value[]){value_int(2), value_int(1)}, 2).number, 1.5);
    assert_near(stats_median_value((struct value[]){value_int(INT64_MAX), value_int(INT64_MAX)}, 2).number, 0x1p63);
    assert_true(isnan(stats_median_value((struct value[]){value_int(1), value_int(2), value_float(NAN)}, 3).number));
    assert_int_equal(stats_median_value(NULL, 0).kind, VALUE_NULL);
}

static double uniform(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*seed >> 11) + 0.5) / 0x1p53;
}

/* A run that is only ever slowed: a little each time, now and then threefold, and by 1% more with each run before it.
 */
static double time_run(double cost, size_t runs_before, uint64_t *seed)
{
    double noise = 1 - 0.1 * log(uniform(seed));
    return cost * noise * (uniform(seed) < 0.05 ? 3 : 1) * (1 + 0.01 * (double)runs_before);
}

static double coverage(size_t pairs, uint64_t seed)
{
    enum { TRIALS = 20000 };
    const double truth = 1.03;
    double ratios[30], low, high;
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < pairs; i++) {
            double control = time_run(1, 2 * i + i % 2, &seed);
            ratios[i] = time_run(truth, 2 * i + 1 - i % 2, &seed) / control;
        }
        stats_sort(ratios, pairs);
        covered += stats_median_interval(ratios, pairs, &low, &high) && low <= truth && truth <= high;
    }
    return (double)covered / TRIALS;
}

/* With 17 pairs the exact coverage is 95.1%, which so few trials cannot tell from 95%; the ranks are tested above. */
static void intervals_cover_the_true_ratio(void **state)
{
    (void)state;
    static const size_t counts[] = {6, 9, 12, 20, 30};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        double share = coverage(counts[i], i + 1);
        if (share < 0.95 || share > 0.98)
            fail_msg("%zu pairs cover the truth in %.4f of the trials", counts[i], share);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_agree_with_scipy),    cmocka_unit_test(intervals_agree_with_scipy),
        cmocka_unit_test(what_does_not_exist_is_nan),     cmocka_unit_test(the_median_of_values_keeps_the_middle_one),
        cmocka_unit_test(intervals_cover_the_true_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
