/* Copies of a job's files that stand outside its folder, and are withdrawn when its result is no longer current. */
#pragma once

#include "base/hash.h"
#include "store/store.h"

struct publish_rule {
    const char *from; /* inside the job's folder; may be a glob */
    const char *to;   /* inside the output folder: the copy's name, or if `into` is set the folder that it goes in */
    bool into;
};

struct publish_rules {
    VEC_FIELDS(struct publish_rule);
};

/* Sees that just these files of the job are published. `result` is the id of its record. A name that something else has
 * taken is passed over, with a line in `warnings`. Sets *changed if it linked anything, which changes that file's stat.
 */
bool publish_files(struct store *store, const char *job, uint64_t result, const struct publish_rules *wanted,
                   struct arena *arena, struct strings *warnings, bool *changed, struct error *error);

/* Removes what an owner in the list of published files still holds. Adds to *freed, which may be NULL. */
bool publish_withdraw(struct store *store, const char *owner, uint64_t *freed, struct error *error);
/* Whether publish_withdraw would remove this file of the owner's. */
bool publish_may_remove(const struct store *store, struct arena *arena, const char *owner, const char *file);
