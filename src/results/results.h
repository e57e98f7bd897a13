/* The tables that reports and queries see, made from a plan's outcomes. */
#pragma once

#include "plan/outcome.h"
#include "results/sheet.h"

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

/* `cells`, `jobs`, a target's name, or `found` if there is a search. */
bool results_has_table(const struct results *results, const char *name);

/* Results whose tables have their columns, as far as the recipe tells them, and no rows. Only the functions for tables
 * and sheets may be given these. */
struct results *results_outline(struct arena *arena, const struct graph *graph);

/* A table with what is known about its columns and rows. The `command` of `jobs` costs a file's parsing for each job,
 * and is null unless it is asked for. */
bool results_sheet(const struct results *results, const char *name, bool with_commands, struct arena *arena,
                   struct sheet *sheet, struct error *error);
/* `jobs` for a reader. With very many values it has none of them: a column for each target and a row for each would
 * grow with the square of their number. */
bool results_job_list(const struct results *results, struct arena *arena, struct sheet *sheet, struct error *error);
/* `cells` without its rows. */
const struct sheet *results_cell_columns(const struct results *results);

/* Whether a column can have a value in a row of this origin: not if the row is a job that does not extract it. */
bool results_gives(const struct results *results, const struct column *column, const struct origin *origin);
/* The numbers of which a value of a sheet is the median; none if it is not a median. */
struct samples results_samples(const struct results *results, const struct sheet *sheet, size_t row, size_t column,
                               struct arena *arena);
/* The outcome that gives an origin its status and reason, or NULL if it has neither cell nor job. */
const struct outcome *results_outcome(const struct results *results, const struct origin *origin);
