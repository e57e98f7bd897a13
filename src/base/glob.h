/* Shell-style wildcards: *, ? and [...] within a name, and ** for any depth of folders. A wildcard does not match a
 * leading dot. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

bool glob_has_wildcard(const char *pattern);
/* Whether the tidy path, or a folder above it, matches the tidy pattern or is spelled like it. In absolute ones a
 * ".." undoes the name before it, so /build does not cover /build/../src. */
bool glob_covers(const char *pattern, const char *path);
bool glob_any_covers(const struct strings *patterns, const char *path);

struct glob_options {
    const char *base; /* where a relative pattern starts */
    /* Gives regular files only, and a folder that matches stands for all those below it. Links are followed. */
    bool files_below;
    /* Optional. Asked about each folder that a wildcard or a descent meets, with its absolute path. */
    bool (*skip_folder)(const void *context, const char *path);
    const void *skip_context;
    /* Optional. Told each absolute path on which the answer depends, before it is looked at or, if `listed`, listed. */
    void (*will_look)(void *context, const char *path, bool listed);
    void *context;
};

/* Appends the paths that match a tidy pattern, in no set order; they are relative if the pattern is. A path that exists
 * as it is spelled is taken as it is. To match nothing is no error; a folder that cannot be listed is. */
bool glob_expand(const char *pattern, const struct glob_options *options, struct arena *arena, struct strings *paths,
                 struct error *error);
