/* The files that a job made, in its folder and outside: hashed, chosen by `outputs`, and compared. */
#pragma once

#include "files/files.h"
#include "worker/observing.h"

struct job_files {
    const struct job_folder *folder;
    struct files *table;
    struct record *record;
    bool again; /* the record is an earlier one, whose files are being read again */
    const char *warning;
    const struct observing *observing; /* of a job that has just run */
};

/* Lists and hashes the folder, and the outputs outside it. */
bool job_files_list(const struct job_files *job, struct error *error);
/* Adds a file of the folder's to the record. */
bool job_files_add(const struct job_files *job, const char *name, struct error *error);
/* Checks that a file is as the record knows it; if not, or if `known` is NULL, the error is an ERROR_STALE. */
bool job_files_verify(const struct job_files *job, const char *path, const struct file_hash *known,
                      struct error *error);
/* Fills the record's `outputs`, and sets *missing to a reason if one is absent. */
bool job_files_choose_outputs(const struct job_files *job, const char **missing, struct error *error);
/* A reason if the outputs are not those of `same_as`, or NULL. */
const char *job_files_compare(const struct job_files *job);
/* Fills the record's `made`. */
bool job_files_choose_made(const struct job_files *job, struct error *error);
/* After reading again. If the job now counts as having made only some of what it did `before`, no byte is new to the
 * jobs after it, so it keeps the spec's `made_as` and they stay fresh. */
void job_files_keep_identity(const struct job_files *job, const struct record *before);
