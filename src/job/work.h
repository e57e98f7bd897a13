/* One job in a worker's hands: what the steps that make its record share. */
#pragma once

#include "extract/apply.h"
#include "worker/spec.h"
#include "files/files.h"

struct work {
    const struct spec *spec;
    const struct read_plan *plan;
    struct arena *arena;
    struct places places;
    struct files *files;
    struct strings logs;
    bool again;    /* the record is an earlier one, whose files are being read again */
    int64_t start; /* the file system's time when the command started */
    struct record record;
    const char *warning;
};

/* work_folder.c: the job's folder before its command. */

/* Makes the folder, with command.json and the recipe's `files`. Sets *start to the file system's time. */
bool work_fill_folder(const struct work *work, int64_t *start, struct error *error);
/* Empties it for another run of the command. The logs of `attempt` stay, as run.N.log, unless that is 0. */
bool work_clear_folder(const struct work *work, uint32_t attempt, struct error *error);
/* Opens the command's three streams. A `stdin` that cannot be opened is an ERROR_INPUT. */
bool work_open_streams(const struct work *work, int descriptors[3], struct error *error);
void work_close_streams(const int descriptors[3]);
/* xbench's environment with the job's changes. */
char *const *work_environment(const struct work *work);
/* Whether a name in the job's folder is one of xbench's own files. */
bool work_is_own_file(const char *name);

/* work_inputs.c: what the job read. */

/* Fills the record's depfile and spoiled inputs. The table of files must still be empty. */
void work_check_inputs(struct work *work, int64_t start);

/* work_outputs.c: what the job made. */

/* Lists and hashes the folder, and the outputs outside it. */
bool work_list_files(struct work *work, struct error *error);
/* Adds a file of the folder's to the record. */
bool work_add_file(struct work *work, const char *name, struct error *error);
/* Checks that a file is as the record knows it; if not, or if `known` is NULL, the error is an ERROR_STALE. */
bool work_verify(struct work *work, const char *path, const struct file_hash *known, struct error *error);
/* Fills the record's `outputs`, and sets *missing to a reason if one is absent. */
bool work_choose_outputs(struct work *work, const char **missing, struct error *error);
/* A reason if the outputs are not those of `same_as`, or NULL. */
const char *work_compare_outputs(const struct work *work);
/* Fills the record's `made`. */
bool work_choose_made(struct work *work, struct error *error);

/* work_verdict.c: what it came to. */

/* Reads the job's result into the record. */
bool work_judge(struct work *work, struct verdict *verdict, struct error *error);

static inline uint32_t work_file_id(const struct work *work, const char *path)
{
    return files_id(work->files, places_name(&work->places, work->arena, path));
}
