/* The table `found`: a row for each group of a search, with the answer's row of `cells`. */
#pragma once

#include "results/results.h"

struct sheet found_table(const struct results *results, struct arena *arena);

/* For the best so far: the rows of `cells` that a search for a `min` or `max` has tried, group by group, in the order
 * in which it chose them. The columns are the groups' axes, of which there are *group_axes, the searched axes, and the
 * goal. False if the recipe has no such search. */
bool found_trail(const struct results *results, struct arena *arena, struct sheet *sheet, size_t *group_axes);
