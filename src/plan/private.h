/* The inside of a plan, for plan/ alone. */
#pragma once

#include "base/map.h"
#include "plan/decide.h"

struct job_plan {
    struct hash made;   /* once it has a result */
    const char *folder; /* where its result is, if that is not its own folder */
    uint8_t state;
    bool has_record : 1;
    bool picked : 1; /* the selection has it, so it is selected unless it is absent */
    bool forced : 1;
    bool cell_deleted : 1; /* its cell has no result.json */
    bool unneeded : 1;     /* a service that has an outcome only because no client had to run */
    bool wanted : 1;       /* a service with a client that has yet to run */
    bool no_restore : 1;
    bool puts_back : 1;
    bool has_run : 1;  /* in this run */
    bool must_run : 1; /* reading it again has been tried */
};

struct target_plan {
    bool log_is_named;
    bool is_needed;
    bool prepares;      /* a target needs it and does not gather it */
    bool is_seen_whole; /* its last job of this run was observed in full */
    struct ids misread; /* files that one of its jobs, in this run, read as another cell's job had left them */
};

/* Which results a decision takes as current. */
enum strictness {
    STRICT_RUN,  /* not those that every run makes again, nor those that the selection asks to be */
    STRICT_READ, /* those too */
    STRICT_FINAL /* and nothing can be restored any more */
};

struct plan {
    struct arena *arena;
    const struct graph *graph;
    struct store *store;
    struct selection selection;
    enum strictness strictness;
    struct chooser *chooser;      /* or NULL */
    size_t job_count, cell_count; /* of the graph, when the plan last took it in */

    struct outcome *outcomes;
    struct job_plan *jobs;
    struct target_plan *targets;
    struct gathering **gatherings; /* by group; made when the first is needed */
    uint32_t *result_files;        /* for each cell, the id of its result.json, or NO_ID */

    struct words *words;
    struct input_sets *input_sets;
    struct stamps *stamps;
    struct observed *observed;
    struct trees *trees;
    struct takeover *takeover; /* made when it is first needed */

    struct strings own_paths; /* xbench's, which are no part of a working tree */
    struct map outside_outputs;
    struct ids outside_makers;
    struct map texts;  /* of results: statuses, hosts and devices */
    struct buf packed; /* for whatever is being hashed */
    uint64_t id;       /* tells its services from those of other runs; 0 until it is needed */
    bool blind;        /* no value of any job's is known: see resolve.c */
};

/* As plan_resolve for a job that may not be ready: fills what can be known, and no keys. */
bool resolve_preview(struct plan *plan, uint32_t job, struct arena *arena, struct resolved *resolved,
                     struct error *error);

/* Whether the job's `ignore` covers a file, which is given by its name in the table of files. */
bool resolve_ignores(const struct plan *plan, const struct resolved *resolved, const char *name, struct arena *arena);
/* The files that a job's freshness depends on: its own, and those that `entry` says it read, if there is one. */
struct ids resolve_list_files(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                              struct arena *arena);

/* Of all the job's large input sets, as of one; zero if it has none. */
struct file_stat resolve_large_inputs(const struct resolved *resolved);

/* These set a job's outcome and state, and do not settle it. */
void plan_set_result(struct plan *plan, uint32_t job, const struct index_entry *entry);
void plan_set_skipped(struct plan *plan, uint32_t job, uint32_t cause);
void plan_set_absent(struct plan *plan, uint32_t job, enum job_state state);

/* Call it when settled jobs have changed, or the graph has. */
void plan_forget(struct plan *plan);
