/* A job's keys. Records hold them, so what goes into a key, and how, is part of the stored format: a change here makes
 * every user's results stale. */
#pragma once

#include "plan/private.h"

/* Sets executor_key: null for a job that runs here, and otherwise the scheduler's options that can change a result. */
bool keys_executor(const struct plan *plan, struct arena *arena, struct resolved *resolved, struct error *error);

/* Sets the three hashes. */
void keys_take(struct plan *plan, struct arena *arena, struct resolved *resolved);
/* The files that the command named and the job itself made (worker/own_words.h). */
struct strings keys_own_words(const struct plan *plan, const struct index_entry *entry, struct arena *arena);
/* Takes those of the job's record out of the run key. */
void keys_leave_out_own(struct plan *plan, const struct index_entry *entry, struct arena *arena,
                        struct resolved *resolved);
struct part_sums keys_sums(struct plan *plan, struct arena *arena, const struct resolved *resolved);

/* The parts of the run key, for the record: a mapping from each kind of part to a mapping from names to text. The kinds
 * are `files`, `inputs`, `sets` (large ones, by their sums), `stamps`, `needs`, `logs` and `checkout`; `command` and
 * `executor` hold those keys. */
struct value keys_parts(struct plan *plan, struct arena *arena, const struct resolved *resolved);

/* The resources that a job holds, as a record has them: "cpu=4 gpu=1"; NULL for none. */
const char *keys_uses(const struct recipe *recipe, const struct limits *limits, struct arena *arena);
