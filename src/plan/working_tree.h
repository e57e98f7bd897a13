/* Finds a job that was meant to use a checkout and used the working tree, as with Python's editable installs. */
#pragma once

#include "plan/private.h"

/* A source of the working tree that the job was seen to read, and that its checkout, or that of a job which it needs,
 * has with other content; or NO_ID. */
uint32_t working_tree_find_read(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                                struct arena *arena);
