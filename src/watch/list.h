/* All that one run depended on, with how each thing looked, kept after the run's memory and lock are gone. Whether to
 * run again is decided by looking again; the notifier only says when to look. A zeroed struct is an empty list. */
#pragma once

#include "base/map.h"
#include "base/read_hook.h"
#include "plan/plan.h"
#include "watch/notifier.h"

enum watched_kind {
    WATCHED_FILE,
    WATCHED_GLOB,   /* the paths that glob() gives */
    WATCHED_INPUTS, /* the files behind a folder or glob of `inputs` */
    WATCHED_WORDS,  /* the entries of a folder that are named like a word of a command */
    WATCHED_REFS,   /* of the git repository that has this folder */
    WATCHED_TREE,   /* the names in a working tree */
};

struct watch_item {
    enum watched_kind kind;
    const char *path; /* absolute; for a glob or inputs, the pattern */
    struct strings ignore;
    uint64_t look; /* a digest of how it was at the last look */
    bool changed;  /* the last look found it changed */
    /* In how many runs it changed, since it last changed between two or a run changed nothing. */
    uint32_t changed_runs;

    bool is_output;     /* a job makes it */
    bool is_planned;    /* the plan looked at it */
    bool was_unsettled; /* and saw it change */
};

struct watch_list {
    struct arena arena;
    struct paths paths; /* for WATCHED_INPUTS */
    struct map keys, words;
    VEC(struct watch_item) items;
};

/* These fill the list: the hook during the run, and the plan after it. */
struct read_hook watch_list_hook(struct watch_list *list);
void watch_list_add_plan(struct watch_list *list, const struct plan *plan);

struct watched_run {
    int64_t started;    /* nanoseconds, by the clock that stamps files */
    const char *output; /* the output folder, or NULL */
    bool complete;      /* the plan found every selected result current when it last looked */
};

/* Once, after the run: marks what has changed in a way that the run may have missed. `before` is the list of the run
 * before, as it was last looked at. */
void watch_list_close(struct watch_list *list, const struct watch_list *before, const struct watched_run *run);

/* Has the notifier watch everything, looks again, and returns how many things have changed. */
size_t watch_list_look(struct watch_list *list, struct notifier *notifier);
void watch_list_release(struct watch_list *list);
