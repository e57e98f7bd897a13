/* What to do about a job, or a pair, whose needs are settled. */
#pragma once

#include "plan/judge.h"

struct member {
    uint32_t job;
    enum job_state state;
    uint32_t blamed; /* for JOB_SKIPPED */
    struct resolved resolved;

    bool has_entry; /* its folder has a record */
    struct entry entry;
    struct cause cause; /* why that is not current */

    /* For JOB_RESTORE. */
    const char *kept;
    struct entry kept_entry;
    bool kept_is_read;
};

/* The members of a pair are decided alike: apart from skipped ones, all wait, or all run, or none does. */
struct decision {
    VEC_FIELDS(struct member);
};

/* Fails for a mistake in the recipe, or if the store cannot be read. */
bool plan_decide(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision, struct error *error);

/* Sets the outcomes by a decision, as if nothing were done about it, and does not settle them. */
void plan_conclude(struct plan *plan, const struct decision *decision, struct arena *arena);

/* Calls `visit` for the first job of each unit, each after all that it needs, with an arena that is reset in between.
 * Stops when `visit` fails. */
bool plan_each_unit(struct plan *plan,
                    bool (*visit)(void *context, uint32_t job, struct arena *arena, struct error *error), void *context,
                    struct error *error);

/* After a run: looks at the inputs again, and makes each result that is no longer current pending. */
bool plan_recheck(struct plan *plan, size_t *outdated, struct error *error);
