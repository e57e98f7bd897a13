/* What one stat says about a file: enough to tell that it has not been written since. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

#include <sys/stat.h>

/* Zero for a file that is absent. The device is left out: on network file systems it changes from mount to mount. */
struct file_stat {
    uint64_t body;   /* a digest of the inode, size, type and mtime */
    int64_t changed; /* the ctime, in nanoseconds */
};

struct file_stat file_stat_of(const struct stat *status);

static inline bool file_stat_equal(struct file_stat a, struct file_stat b)
{
    return a.body == b.body && a.changed == b.changed;
}

void file_stat_codec(struct codec *codec, struct file_stat *value);

struct hashed {
    struct hash hash;
    struct stat status; /* from before the reading */
    /* The file was old enough for any later write to change its stat. Only then may the hash be kept against the stat.
     */
    bool settled;
};

/* Hashes a regular file; `path` may be relative to the folder `at`. On failure errno says why. Thread-safe. */
bool file_stat_hash(int at, const char *path, struct hashed *hashed);
/* Whether the file at this path, with this status from just now, is settled. */
bool file_stat_is_settled(const char *path, const struct stat *status);
/* False if the file is there, on a file system that other hosts may share. */
bool file_stat_is_local(const char *path);
