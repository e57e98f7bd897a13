/* A record names the folders of the jobs that its job needed. When those get other names, this says whether the record
 * is otherwise what a job would have, and what it would be with the new names. */
#pragma once

#include "plan/private.h"

/* The same for two jobs whose key parts (plan/keys.h) differ at most in those names. */
struct hash renaming_key(struct value parts, uint32_t rep, struct arena *arena);

/* If the record's key parts come to the job's `parts`, makes it the job's record. */
bool renaming_apply(struct plan *plan, const struct resolved *resolved, struct value parts, struct arena *arena,
                    struct record *record);

/* The repetition in the last part of a job's name, and the length of the target's name before it. */
uint32_t renaming_split(const char *name, size_t len, size_t *target_len);
