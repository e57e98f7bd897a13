/* Earlier results. A job's folder is never overwritten: it is renamed to .xbench/kept/JOB/SERIAL-KIND-COMMAND-KEY, and
 * renamed back when it is fresh again. Each step is one rename, so a crash leaves every folder whole and in one place.
 */
#pragma once

#include "store/record.h"
#include "store/store.h"

#define KEPT_FOLDER STORE_FOLDER "/kept"

enum kept_kind {
    KEPT_PASS = 'p',
    KEPT_OTHER = 'f',
    KEPT_RETIRED = 'x', /* someone asked for a rerun, so it is never restored */
};

struct kept {
    const char *folder; /* relative to the output folder */
    unsigned long serial;
    enum kept_kind kind;
    struct hash command_key, run_key;
};

struct kept_list {
    VEC_FIELDS(struct kept);
};

/* A job's earlier results, newest first. */
bool kept_list(const struct store *store, const char *job, struct arena *arena, struct kept_list *list,
               struct error *error);

/* Whether a folder, by its absolute path, is one that xbench made for a job. */
bool kept_is_job_folder(const struct store *store, const char *dir);

/* Clears the job's place. A folder with a record is kept, and one that was left unfinished is removed. Anything else
 * that is in the way is an ERROR_INPUT. */
bool kept_set_aside(struct store *store, const char *job, bool retire, struct error *error);
/* Keeps a twin of the job's folder, made of hard links, before its record is replaced. Where the file system has no
 * such links, nothing is kept. */
bool kept_add_twin(struct store *store, const char *job, const struct record *record, struct error *error);
/* Sees that an earlier result is never restored. */
bool kept_retire(struct store *store, const char *job, const struct kept *kept, struct error *error);
/* Sets the job's folder aside, and moves an earlier one into its place. */
bool kept_restore(struct store *store, const char *job, const char *folder, struct error *error);
/* For each command, leaves the last `keep` passes and the last other result. */
bool kept_prune(struct store *store, const char *job, uint32_t keep, struct error *error);

/* Removes a folder so that a crash never leaves half of it in its place. Adds to *freed, which may be NULL. */
bool kept_discard(struct store *store, const char *path, uint64_t *freed, struct error *error);
