/* Who wrote the files outside the jobs' folders that results were read from. Jobs may share such a file, one after the
 * other; but then a job that wrote nothing finds another's number, and of jobs that overlap none knows whose it read.
 *
 * Each file has a list in .xbench/written that workers append to, on whichever host they are. */
#pragma once

#include "files/file_stat.h"
#include "files/paths.h"

struct written {
    uint64_t result; /* its id */
    uint64_t target; /* a hash of its name */
    double read_at;  /* seconds since 1970 */
    struct file_stat stat;
    struct hash hash;
};

/* False if no result was read from the file of this name. */
bool written_last(const struct paths *paths, struct arena *arena, const char *name, struct written *last);
/* Adds to the file's list. If others read it since `started`, voids their results and this one. */
bool written_add(const struct paths *paths, struct arena *arena, const char *name, const struct written *written,
                 double started, struct error *error);
/* The name, as in files/paths.h, of the file that exists if this result is void. */
const char *written_void_name(struct arena *arena, uint64_t result);
