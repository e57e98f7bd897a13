/* Which values may be ranked, and whether two sets of samples can be told apart. */
#pragma once

#include "graph/graph.h"
#include "results/sheet.h"

/* In a ranking, in either direction, each comes after all of those before it. */
enum standing { STANDING_SOUND, STANDING_STALE, STANDING_FAILED, STANDING_NO_NUMBER, STANDING_NAN, STANDING_NULL };

enum standing ranking_standing(const struct sheet *sheet, size_t row, size_t column);
/* Whatever the value is. */
enum standing ranking_standing_of_origin(const struct sheet *sheet, size_t row, size_t column);

/* Whether a column is an axis whose values, such as 3.9 and 3.10, are listed in an order that they have as versions and
 * not as numbers. */
bool ranking_holds_versions(const struct graph *graph, const struct column *column);
/* As value_compare, or by the numbers between the dots. */
int ranking_compare(struct value a, struct value b, bool as_versions);

/* With fewer samples on both sides, no difference is large enough. */
enum { RANKING_LEAST_SAMPLES = 4 };

/* The two-sided p-value of the Mann-Whitney U test. It is exact, ties included, up to 50 samples in all; above that it
 * is the normal approximation, corrected for ties and continuity. */
double ranking_p_value(struct samples a, struct samples b);
/* Whether that test, at 5%, finds the samples of `low` below those of `high`. */
bool ranking_is_below(struct samples low, struct samples high);
