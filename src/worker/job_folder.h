/* A job's folder, streams and environment, made ready for its command. */
#pragma once

#include "files/paths.h"
#include "worker/job_tree.h"

struct job_folder {
    const struct spec *spec;
    struct arena *arena;
    struct paths paths;
    struct strings logs;
    const struct job_tree *tree; /* or NULL */
    mode_t mode;                 /* as it was made */
    int64_t start;               /* the file system's time when the folder was last filled, just before the command */
};

/* The absolute path of a name in the folder. */
const char *job_folder_path(const struct job_folder *folder, const char *name);
/* Whether a name in the folder is one of xbench's own files. */
bool job_folder_is_own(const char *name);

/* Makes the folder, with command.json, the checkout and the recipe's `files`. */
bool job_folder_fill(struct job_folder *folder, struct error *error);
/* Undoes a command's making the folder itself read-only, as `cp -a` of a read-only tree does. */
void job_folder_take_back(const struct job_folder *folder);
/* Empties and fills it for another run of the command. The logs of `attempt` stay, as run.N.log, unless that is 0. */
bool job_folder_reset(struct job_folder *folder, uint32_t attempt, struct error *error);

/* Opens the command's three streams. A `stdin` that cannot be opened is an ERROR_INPUT, and a FIFO is left for the
 * child to open. */
bool job_folder_open_streams(const struct job_folder *folder, int descriptors[3], struct error *error);
void job_folder_close_streams(const int descriptors[3]);
/* xbench's environment with the job's changes. */
char *const *job_folder_environment(const struct job_folder *folder);
/* The path of the program, which for one that a checkout may have is only now looked for on the PATH; empty if
 * it is not there. */
const char *job_folder_program(const struct job_folder *folder);
