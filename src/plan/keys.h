/* A job's keys. Records hold them, so what goes into a key, and how, is part of the stored format: a change here makes
 * every user's results stale. */
#pragma once

#include "plan/resolve.h"

/* Sets executor_key: null for a job that runs here, and otherwise the scheduler's options that can change a result. */
bool keys_executor(const struct plan *plan, struct arena *arena, struct resolved *resolved, struct error *error);

/* Sets the three hashes. */
void keys_take(struct plan *plan, struct arena *arena, struct resolved *resolved);

/* The parts of the run key, for the record: a mapping from each kind of part to a mapping from names to text. The kinds
 * are `files`, `inputs`, `sets` (large ones, by their sums), `stamps`, `needs` and `logs`; `command` and `executor`
 * hold those keys. */
struct value keys_parts(struct plan *plan, struct arena *arena, const struct resolved *resolved);
