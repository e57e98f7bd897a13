/* What one stat says about a file: enough to tell that it has not been written since. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

#include <sys/stat.h>

/* Zero for a file that is absent. The device is left out: on network file systems it changes from mount to mount. */
struct mark {
    uint64_t body;   /* a digest of the inode, size, type and mtime */
    int64_t changed; /* the ctime, in nanoseconds */
};

struct mark mark_of(const struct stat *status);

static inline bool mark_equal(struct mark a, struct mark b)
{
    return a.body == b.body && a.changed == b.changed;
}

void mark_codec(struct codec *codec, struct mark *mark);

struct hashed {
    struct hash hash;
    struct stat status; /* from before the reading */
    /* The file was old enough for any later write to change its mark. Only then may the hash be kept against the mark.
     */
    bool settled;
};

/* Hashes a regular file; `path` may be relative to the folder `at`. On failure errno says why. Thread-safe. */
bool mark_hash_file(int at, const char *path, struct hashed *hashed);
/* Whether the file at this path, with this status from just now, is settled. */
bool mark_is_settled(const char *path, const struct stat *status);
