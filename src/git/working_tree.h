/* What a working tree has: its commit; and its files, the tracked ones and the others that git does not ignore. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct git_file {
    const char *name; /* from the top. A tracked file may have been deleted */
    bool may_be_link; /* the index does not say that it is a regular file */
};

struct git_files {
    VEC_FIELDS(struct git_file);
};

struct git_listing {
    const char *top;
    /* Absolute paths and globs to leave out. Git does not even look into a folder among them. */
    const struct strings *ignore;
    /* Asked about each folder, by its absolute path: whether to leave it out. */
    bool (*skip_folder)(const char *path);
};

/* Appends each file once, those of submodules and other repositories inside it too. A submodule that is not there is an
 * ERROR_INPUT. */
bool git_list_files(const struct git_listing *listing, struct arena *arena, struct git_files *files,
                    struct error *error);
/* Changes when a name comes or goes. */
uint64_t git_files_digest(const struct git_files *files);

/* The commit that a folder is at, or NULL outside git, and whether tracked files differ from it. It gives up on git
 * after 15 seconds or a signal. */
const char *git_commit_of(const char *folder, struct arena *arena, bool *dirty);
