/* Remembers file hashes and jobs' entries between runs, so that a fresh job costs a stat and no parsing. It is only
 * ever a shortcut: whatever it lacks is read from the folders.
 *
 * It is a journal, so any prefix of it may be all that survives. An entry that is thereby brought back is harmless,
 * because it holds the stats of its folder's files; only a record that is rewritten in place would slip through, and
 * for that there is index_forget. */
#pragma once

#include "store/index_entry.h"

struct index;

/* Fills the table, which must be empty. The index lives as long as the arena. */
struct index *index_load(struct arena *arena, const char *path, struct files *files);
/* Frees most of its memory, for when all jobs are decided. It can still be used. */
void index_evict(const struct index *index);

/* As journal_close. It cannot be used after that. */
void index_close(struct index *index);

/* Whether there is an entry for the job of this name. It lasts as long as the arena. */
bool index_get(struct index *index, const char *job, struct arena *arena, struct index_entry *entry);
void index_put(struct index *index, const char *job, const struct index_entry *entry);
/* Call it before a job's record is rewritten in place. It removes the file, until the next flush. */
bool index_forget(struct index *index, const char *job, struct error *error);

/* A hash kept under a name; zero if there is none. */
struct hash index_memo(const struct index *index, const char *name);
void index_set_memo(struct index *index, const char *name, struct hash hash);

/* Writes what is new, if anything is. After the last flush, which may renumber files, no entry may be put or asked for.
 */
bool index_flush(struct index *index, bool last, struct error *error);
