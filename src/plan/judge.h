/* Whether one stored result is current for a resolved job, and if not, why. */
#pragma once

#include "plan/private.h"

/* Loads the entry for a folder inside the output folder, from the index or else its record. Its text is the index's. */
bool judge_load(const struct plan *plan, const char *folder, struct arena *arena, struct index_entry *entry,
                bool *found, struct error *error);

/* `folder` is where the entry's files are. Fails only if a file cannot be read. */
bool judge_entry(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                 const char *folder, struct arena *arena, struct cause *cause, struct error *error);
/* Only the part of that which looks at the entry's files. With `made_only`, only at what the job made. */
bool judge_files(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry, bool made_only,
                 struct arena *arena, struct cause *cause, struct error *error);

/* The note (store/notes.h) that `accept` has let a result of other files stand for this tree. */
uint64_t judge_accepted_note(const struct tree *tree);
