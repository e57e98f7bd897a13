/* Where a path lies, which decides how much of what a job did there counts. */
#pragma once

#include "base/map.h"
#include "files/fact_check.h"

enum zone {
    ZONE_NONE,      /* nothing counts */
    ZONE_OWN,       /* nor in the job's folder, but for what its links lead to */
    ZONE_TEMPORARY, /* what was run or loaded */
    ZONE_OUTPUT,    /* what was opened, run or loaded */
    ZONE_SYSTEM,    /* all but absence */
    ZONE_ROOT,      /* all */
};

struct zones {
    struct paths paths;
    struct strings unseen; /* files that never count */
    struct strings caches, temporary;
    const char *cargo_prefix;
    struct strings searched; /* the folders of search paths, to which the caller may add */
};

struct zones zones_new(const struct paths *paths, char *const *environment, const struct search_paths *searches,
                       struct arena *arena);
/* `path` is tidy and absolute. */
enum zone zone_of(const struct zones *zones, const char *path);
