/* A comparison's figures in words, such as "9.3x faster". */
#pragma once

#include "results/sheet.h"

/* The figures of a comparison's row, in the order of their columns. */
enum { STAT_N, STAT_BASELINE, STAT_MEDIAN, STAT_RATIO, STAT_LOW, STAT_HIGH, STAT_VERDICT, STAT_COUNT };

/* "9.3x", "1.25x", "1.004x" */
const char *compare_factor(struct arena *arena, double factor);
/* `column` is the one that was compared, and `color` that of the verdict. */
const char *compare_describe(struct arena *arena, const struct column *column, bool higher_is_better,
                             const struct value *statistics, enum color color);
