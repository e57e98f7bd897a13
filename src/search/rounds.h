/* Chooses jobs from results, for all the keys that do: it is the plan's chooser. The jobs of a later round are in the
 * graph from the start, and absent until the results before them call for them; only a search adds to the graph. */
#pragma once

#include "search/search.h"

/* Becomes the plan's chooser, and lives as long as the arena. With a NULL `search`, a recipe's search counts as not
 * having ended. */
void rounds_new(struct arena *arena, struct plan *plan, struct search *search);

/* NULL if the recipe has none. */
struct search *rounds_search(const struct plan *plan);

/* From this time on the steady clock, a cell gets no more than its fewest repetitions. */
void rounds_end_repeating_at(struct plan *plan, double moment);
/* Appends the last job of each selected cell whose interval is too wide even after the most repetitions. */
void rounds_find_short(const struct plan *plan, struct arena *arena, struct ids *jobs);
