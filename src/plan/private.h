/* The inside of a plan, for plan/ and run/. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"

struct job_plan {
    struct hash made;   /* once it has a result */
    const char *folder; /* where its result is, if that is not its own folder */
    uint8_t state;
    bool has_record : 1;
    bool forced : 1;
    bool cell_deleted : 1; /* its cell has no result.json */
    bool no_restore : 1;
    bool must_run : 1; /* reading it again has been tried */
};

struct target_plan {
    struct hash read_source;
    bool log_is_named;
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

    struct outcome *outcomes;
    struct job_plan *jobs;
    struct target_plan *targets;
    struct gathering **gatherings; /* by group; made when the first is needed */
    uint32_t *result_files;        /* for each cell, the id of its result.json, or NO_ID */

    struct words *words;
    struct input_sets *input_sets;
    struct stamps *stamps;

    struct map outside_outputs;
    struct ids outside_makers;
    struct map texts;  /* of results: statuses, hosts and devices */
    struct buf packed; /* for whatever is being hashed */
    bool blind;        /* no value of any job's is known: see resolve.c */
};

/* Starts the looks at the known files, and finds the cells whose result.json is missing. */
void plan_look(struct plan *plan);

/* The jobs that are decided together with this one: its pair, or else just *job. */
struct ids plan_unit(const struct plan *plan, uint32_t *job);

/* The folder that holds the job's result, as an absolute path. */
const char *plan_result_dir(const struct plan *plan, uint32_t job, struct arena *arena);

struct entry;
struct record;
/* The record behind a job's outcome, which must have a result. */
bool plan_record(const struct plan *plan, uint32_t job, struct arena *arena, struct record *record,
                 struct error *error);

/* These set a job's outcome and state, and do not settle it. */
void plan_adopt(struct plan *plan, uint32_t job, const struct entry *entry);
/* `reason` is copied, and may be NULL. */
void plan_leave(struct plan *plan, uint32_t job, enum job_state state, const char *reason);
void plan_skip(struct plan *plan, uint32_t job, uint32_t cause);

/* Whether the job's command goes to a cluster's scheduler. */
static inline bool plan_is_submitted(const struct plan *plan, uint32_t job)
{
    const struct target *target = graph_target(plan->graph, job);
    return plan->graph->recipe->executor == EXECUTOR_SLURM && target->has_command && !target->local;
}
