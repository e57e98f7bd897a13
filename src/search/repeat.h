/* Repeats a cell, or all sides of a pair, until the interval of the median is narrow enough. The graph has a job for
 * each repetition up to the most; after each round of them, the samples so far say whether the next round is needed. */
#pragma once

#include "plan/chooser.h"

/* How many repetitions there are after the round that follows `count`, before any limit. */
uint32_t repeat_next_count(uint32_t count);
/* Whether both bounds of the median's interval lie within this share of it. Sorts the samples. */
bool repeat_is_enough(double *samples, size_t count, double within);

/* What the rounds that have ended came to. It lives in the arena, and holds until settled jobs change. */
struct repeats *repeats_new(struct arena *arena, const struct plan *plan);
/* For a job beyond the fewest repetitions of a target that is `repeating`. */
struct ruling repeats_rule(struct repeats *repeats, uint32_t job);
/* Whether this is the last repetition that the job's cell may have, and all of them are not enough. */
bool repeats_fell_short(struct repeats *repeats, uint32_t job);
