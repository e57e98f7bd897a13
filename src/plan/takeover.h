/* Finds results that a job may take over from the jobs that the recipe had in an earlier shape (store/former.h). */
#pragma once

#include "plan/private.h"

struct offers {
    VEC_FIELDS(struct offer);
};

/* Appends the results that are current for a member that has none: up to `most` of other jobs', or its own if only the
 * names of what it needs have changed. */
bool takeover_find(struct plan *plan, const struct member *member, size_t most, struct arena *arena,
                   struct offers *offers, struct error *error);
/* The result of the job with this name is offered to no other. */
void takeover_reserve(struct plan *plan, const char *name);
