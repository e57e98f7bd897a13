/* Which jobs a narrowed `clean` removes. */
#pragma once

#include "base/map.h"
#include "cli/sweep.h"
#include "store/clean.h"

struct clean_scope {
    const struct sweep *sweep;
    struct map names;           /* of the graph's jobs, and of its cells as CELL/ */
    enum clean_choice *choices; /* for each of those */
    bool takes_others;          /* jobs that the graph lacks go too, if they are of a named target */
};

/* After sweep_build; with --failed also after a survey. It lives as long as the sweep's arena. NULL on failure. */
struct clean_scope *clean_scope_new(const struct sweep *sweep, struct error *error);
/* For struct cleaning, with the scope as its context. */
enum clean_choice clean_scope_choose(void *context, const char *job);
