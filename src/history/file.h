/* A recipe's history: one SQLite file in the root's .xbench, with a row for each run. What the runs gave is kept in
 * streams (history_stream.h), which the rows name by their hashes. */
#pragma once

#include "base/hash.h"
#include "base/vec.h"
#include "recipe/recipe.h"

struct history {
    struct arena *arena;
    const char *root, *path;
    struct sqlite3 *database; /* NULL for a reader, if nothing was ever recorded */
    bool damaged;             /* that is why the last call failed */
};

struct history_run {
    int64_t number; /* from 1 */
    double started; /* seconds since 1970 */
    const char *host, *settings;
    const char *label, *commit, *where; /* or NULL */
    bool dirty, interrupted;
    int64_t ran;                    /* jobs */
    int64_t cells, passed, pending; /* rows of `cells` */
    struct hash cells_stream, reports_stream, sources_stream;
};

struct history_runs {
    VEC_FIELDS(struct history_run);
};

/* Each recipe has its own, by its name in the root: so recipes never wait for each other, and a project can move. */
const char *history_path(struct arena *arena, const struct recipe *recipe);

/* The file stays open as long as the arena lives, also after a failure, and so must *history. A writer makes the file,
 * waits for other writers, and has changed nothing until history_commit. */
bool history_open(struct history *history, struct arena *arena, const struct recipe *recipe, bool to_write,
                  struct error *error);
/* Adds the run, and keeps all that was written. */
bool history_commit(struct history *history, const struct history_run *run, struct error *error);

/* The oldest first. `most` counts from the newest; -1 is all. */
bool history_list(struct history *history, int64_t most, struct history_runs *runs, struct error *error);
/* By label, number, @number, last, last~N, or the start of a commit; the newest that fits. NULL if none does. */
const struct history_run *history_find(const struct history_runs *runs, const char *name);

/* These set the error and return false: for what SQLite said, and for content that makes no sense. */
bool history_fail(struct history *history, struct error *error);
bool history_fail_damaged(struct history *history, struct error *error);
