/* The tables that reports and queries see, made from a plan's outcomes. */
#pragma once

#include "plan/outcome.h"

/* Which cells are rows of `cells`, and what the columns are. Made once for a plan; it reads the outcomes as they are at
 * each call. */
struct results;

/* With `stale_column`, every table also has the column `stale`. It lives as long as the arena. */
struct results *results_new(struct arena *arena, const struct plan *plan, bool stale_column);

/* Whether `cells` has a row for this cell. */
bool results_has_row(const struct results *results, uint32_t cell);
/* Whether all the jobs that the cell's row is made from are settled, and whether any of its own is selected. */
bool results_cell_is_settled(const struct results *results, uint32_t cell);
bool results_cell_is_selected(const struct results *results, uint32_t cell);
/* A cell's row as a mapping, also for a cell that `cells` leaves out. */
struct value results_cell_row(const struct results *results, uint32_t cell, struct arena *arena);

/* `cells`, `jobs`, or a target's name. */
bool results_has_table(const struct results *results, const char *name);
bool results_table(const struct results *results, const char *name, struct arena *arena, struct table *table,
                   struct error *error);
