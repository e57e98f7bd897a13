/* Finds builds that rebuilt nothing though something differs: their variables, as for `make CFLAGS=-$opt` without -B,
 * or a header that the Makefile does not list. Whether that should have mattered is a guess, so this leads to a warning
 * and never to a rerun. */
#pragma once

#include "files/facts.h"
#include "store/notes.h"
#include "store/store.h"

/* Notes a FACT_BUILT of a current result of the target. Returns whether the job left the file as it was, though it was
 * made or met with other variables. A new result that made the file speaks for such a job that ended before it. */
bool idle_builds_meet(struct notes *notes, const char *target, const struct fact *built, bool is_new);

/* For a job that has just run again: notes it if its build is older than an edit of a source that it had used. */
void idle_builds_compare(struct store *store, const struct observation *before, const struct observation *now,
                         struct hash run_key, struct arena *arena);
/* Whether that was noted for this FACT_BUILT. */
bool idle_builds_missed_edit(struct notes *notes, struct hash run_key, const struct fact *built);
