/* Earlier results. A job's folder is never overwritten: it is renamed to .xbench/kept/JOB/SERIAL-KIND-COMMAND-KEY, and
 * renamed back when it is fresh again. Each step is one rename, so a crash leaves every folder whole and in one place.
 */
#pragma once

#include "store/record.h"
#include "store/store.h"

#define ARCHIVE_FOLDER STORE_FOLDER "/kept"

enum archive_kind {
    ARCHIVE_PASS = 'p',
    ARCHIVE_OTHER = 'f',
    ARCHIVE_RETIRED = 'x', /* someone asked for a rerun, so it is never restored */
};

struct archived {
    const char *folder; /* relative to the output folder */
    unsigned long serial;
    enum archive_kind kind;
    struct hash command_key, run_key;
};

struct archive_list {
    VEC_FIELDS(struct archived);
};

/* A job's earlier results, newest first. */
bool archive_list(const struct store *store, const char *job, struct arena *arena, struct archive_list *list,
                  struct error *error);

/* Whether a folder, by its absolute path, is one that xbench made for a job, or for a cell. */
bool archive_is_job_folder(const struct store *store, const char *dir);
bool archive_is_cell_folder(const char *dir);

/* The absolute path of the file that a name in an earlier result's folder would lead to, were that folder back in its
 * place. From the archive, a symbolic link may lead elsewhere. */
const char *archive_locate(const struct store *store, struct arena *arena, const char *job, const char *folder,
                           const char *name);

/* Clears the job's place. A folder with a record is kept, and one that was left unfinished is removed. Anything else
 * that is in the way is an ERROR_INPUT. */
bool archive_set_aside(struct store *store, const char *job, bool retire, struct error *error);
/* Keeps a twin of the job's folder, made of hard links or else of copies, before its record is replaced. If neither
 * can be made, nothing is kept. */
bool archive_add_twin(struct store *store, const char *job, const struct record *record, struct error *error);
/* Sees that an earlier result is never restored. */
bool archive_retire(struct store *store, const char *job, const struct archived *earlier, struct error *error);
/* Sets the job's folder aside, and moves an earlier one into its place. */
bool archive_restore(struct store *store, const char *job, const char *folder, struct error *error);
/* For each command, leaves the last `keep` passes and the last other result. */
bool archive_prune(struct store *store, const char *job, uint32_t keep, struct error *error);

/* Removes a folder by way of the trash, so that a crash never leaves half of it in its place. What cannot be removed
 * yet stays in the trash: a file that is open on a network file system, or another user's. Both add to *freed, which
 * may be NULL. */
bool archive_discard(struct store *store, const char *path, uint64_t *freed, struct error *error);
bool archive_empty_trash(const struct store *store, uint64_t *freed, struct error *error);
