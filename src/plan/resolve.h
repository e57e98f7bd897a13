/* One ready job, resolved: its command, the files that it depends on, and its keys. */
#pragma once

#include "files/input_sets.h"
#include "plan/stamps.h"
#include "plan/private.h"
#include "plan/words.h"

struct resolved {
    struct job_scope *scope;
    /* Why it cannot start. If this is set, the rest may not be. */
    const char *blocked;

    struct command command;
    struct value command_key, executor_key;
    struct declared declared;
    struct strings ignore; /* what never counts: its folder, its `ignore`, its outputs */
    struct value bindings, lets;

    struct named_files named;
    struct ids inputs; /* single files */
    VEC(struct input_set *) sets;
    VEC(const struct stamp_answer *) stamps; /* as in `declared` */

    struct hash command_hash, run_key, read_key;
};

/* Fails for a mistake in the recipe, which is one that would be made whatever the jobs before it gave. An error that
 * depends on those blocks the job instead. */
bool resolve_job(struct plan *plan, uint32_t job, struct arena *arena, struct resolved *resolved, struct error *error);

/* Finds the recipe's mistakes for a job that is not ready yet. */
bool resolve_ahead(struct plan *plan, uint32_t job, struct arena *arena, struct error *error);
/* As resolve_job for a job that may not be ready: fills what can be known, and no keys. */
bool resolve_preview(struct plan *plan, uint32_t job, struct arena *arena, struct resolved *resolved,
                     struct error *error);
