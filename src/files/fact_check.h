/* How the thing that a fact is about is now. The worker that states a fact and the plan that checks it both ask here.
 */
#pragma once

#include "files/facts.h"
#include "files/files.h"

/* What a job's searches start from. */
struct search_paths {
    const char *cwd;
    const char *dir;       /* the job's own folder, which no search looks in */
    const char *values[3]; /* of the variables, from FACT_PATH on; "" for one that is not set */
};

/* `env` is a command's changes to xbench's environment. */
struct search_paths search_paths_of(struct value env, const char *cwd, const char *dir, struct arena *arena);
/* The tidy, absolute folders of the search path for facts of this kind. */
struct strings search_paths_folders(const struct search_paths *searches, enum fact_kind kind, struct arena *arena);

/* Sets an input's hash or value to today's. What it looks at is observed in the table. */
void fact_renew(struct files *files, const struct search_paths *searches, struct fact *fact, struct arena *arena);
/* Appends the id of each file that keeps an input from holding. */
void fact_check(struct files *files, const struct search_paths *searches, const struct fact *fact, struct arena *arena,
                struct ids *culprits);

/* What FACT_CONTENT has for something that is there and has no content to be read. */
struct hash fact_hash_of_presence(void);
struct hash fact_hash_of_size_time(uint64_t size, int64_t modified);
/* Whether Python would import a file of this name. */
bool fact_is_module(const char *name);
/* The value of FACT_VARIABLES for this process's environment. */
const char *fact_variables(struct arena *arena);
