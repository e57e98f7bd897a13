/* What a run does to the output folder on a job's account, apart from what the worker does. */
#pragma once

#include "plan/decide.h"
#include "results/results.h"

/* Sets aside the jobs of each cell whose result.json is missing. It must come before any result.json is written. */
bool folders_empty_deleted_cells(struct plan *plan, uint32_t first_cell, struct error *error);

/* Decides, and first moves back whatever earlier results are current again. Sets *restored if it moved any. */
bool folders_decide(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision, bool *restored,
                    struct error *error);

/* Clears the place for a job that is about to run. */
bool folders_make_way(struct plan *plan, const struct member *member, struct error *error);
/* Keeps what is needed to explain a later change of the job's large sets of inputs. */
bool folders_save_listings(const struct plan *plan, const struct resolved *resolved, struct error *error);

/* Publishes the job's files if its folder holds a current result, and otherwise withdraws them. `scope` may be NULL. */
bool folders_publish(struct plan *plan, uint32_t job, struct job_scope *scope, struct arena *arena,
                     struct strings *warnings, struct error *error);

/* With `create`, makes a cell's result.json if it is absent; without, brings it up to date if it is there. */
bool folders_write_cell(struct plan *plan, const struct results *results, uint32_t cell, bool create,
                        struct error *error);
/* Brings every result.json up to date, passing over those that are known to be right. */
bool folders_write_cells(struct plan *plan, const struct results *results, struct error *error);
/* Notes that every result.json is right for the outcomes as they are, to save the next run the check. */
void folders_vouch_for_cells(struct plan *plan);

/* Whether the last run in the store had the same recipe and settings; and whether it had other cells. */
bool folders_had_recipe(const struct store *store, const struct recipe *recipe);
bool folders_had_other_cells(const struct store *store, const struct graph *graph);
/* For a member that was decided after a look at its large inputs which followed its end: if it is fresh, its record
 * no longer waits for that look. */
bool folders_note_checked(struct plan *plan, struct member *member, struct arena *arena, struct error *error);
