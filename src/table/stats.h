/* Statistics of samples. Where a function takes `sorted`, the samples are in rising order, without NaN. A result that
 * does not exist for so few samples is NaN. */
#pragma once

#include "base/value.h"

enum { STATS_LEAST_FOR_INTERVAL = 6 };

void stats_sort(double *samples, size_t count);
double stats_median(const double *sorted, size_t count);
/* `percent` from 0 to 100, with linear interpolation. */
double stats_percentile(const double *sorted, size_t count, double percent);
/* Of a sample. */
double stats_stddev(const double *samples, size_t count);
/* The median of the distances from the median, not scaled. */
double stats_mad(const double *sorted, size_t count);
double stats_geomean(const double *samples, size_t count);
/* How many of so many samples, 6 or more, lie beyond each bound of the interval below. */
size_t stats_beyond_interval(size_t count);
/* Bounds the median with at least 95% confidence, by order statistics. False with too few samples. */
bool stats_median_interval(const double *sorted, size_t count, double *low, double *high);

/* The median of numbers as Python's statistics.median gives it: the middle one itself, with its type and spelling, or
 * the mean of the middle two. NaN if any is NaN; null for none. Reorders the numbers. */
struct value stats_median_value(struct value *numbers, size_t count);
