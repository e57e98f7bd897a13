#include "table/stats.h"

#include <math.h>

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

void stats_sort(double *samples, size_t count)
{
    if (count > 1)
        qsort(samples, count, sizeof *samples, compare_doubles);
}

static double midpoint(double a, double b)
{
    return isfinite(a + b) ? (a + b) / 2 : a / 2 + b / 2;
}

double stats_median(const double *sorted, size_t count)
{
    if (!count)
        return NAN;
    return count % 2 ? sorted[count / 2] : midpoint(sorted[count / 2 - 1], sorted[count / 2]);
}

double stats_percentile(const double *sorted, size_t count, double percent)
{
    if (!count || !(percent >= 0 && percent <= 100))
        return NAN;
    double rank = percent * (double)(count - 1) / 100;
    size_t below = (size_t)rank;
    double share = rank - (double)below;
    if (share == 0 || below + 1 >= count)
        return sorted[below];
    double low = sorted[below], high = sorted[below + 1];
    return isfinite(high - low) ? low + (high - low) * share : low * (1 - share) + high * share;
}

double stats_stddev(const double *samples, size_t count)
{
    if (count < 2)
        return NAN;
    long double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    long double mean = sum / (long double)count;
    for (size_t i = 0; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    return (double)sqrtl(squares / (long double)(count - 1));
}

double stats_mad(const double *sorted, size_t count)
{
    double median = stats_median(sorted, count);
    if (!isfinite(median))
        return NAN;
    double *distances = xcalloc(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(sorted[i] - median);
    stats_sort(distances, count);
    double mad = stats_median(distances, count);
    free(distances);
    return mad;
}

double stats_geomean(const double *samples, size_t count)
{
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += logl(samples[i]);
    return count ? (double)expl(sum / (long double)count) : NAN;
}

/* The count of samples below the true median is binomial, so this drops as many from each end as leaves at most 2.5%
 * in each tail. The terms are kept as logarithms, since the first is 2 to the power of -count. */
size_t stats_beyond_interval(size_t count)
{
    double log_term = -(double)count * M_LN2, tail = exp(log_term);
    for (size_t dropped = 0;; dropped++) {
        log_term += log((double)(count - dropped) / (double)(dropped + 1));
        tail += exp(log_term);
        if (tail > 0.025)
            return dropped;
    }
}

bool stats_median_interval(const double *sorted, size_t count, double *low, double *high)
{
    if (count < STATS_LEAST_FOR_INTERVAL)
        return false;
    size_t dropped = stats_beyond_interval(count);
    *low = sorted[dropped];
    *high = sorted[count - 1 - dropped];
    return true;
}

struct value stats_median_value(struct value *numbers, size_t count)
{
    if (!count)
        return value_null();
    for (size_t i = 0; i < count; i++)
        if (isnan(value_as_double(numbers[i])))
            return value_float(NAN);
    values_sort(numbers, count);
    struct value high = numbers[count / 2];
    if (count % 2)
        return high;
    struct value low = numbers[count / 2 - 1];
    if (low.kind == VALUE_INT && high.kind == VALUE_INT)
        return value_float((double)(((long double)low.integer + (long double)high.integer) / 2));
    return value_float(midpoint(value_as_double(low), value_as_double(high)));
}
