/* The inside of a run, for run/. */
#pragma once

#include "job/contain.h"
#include "worker/host.h"
#include "plan/decide.h"
#include "run/queue.h"
#include "run/run.h"

struct job_run {
    uint32_t first_waiter, next_waiter; /* the units that wait for this job, as a list through their first jobs */
    uint8_t spoiled_by_guard;           /* how often a guard has said busy after it */
    bool restored : 1, reread : 1;
    bool warm : 1; /* on a cell's first repetition: the warm-up has run */
};

/* How many jobs of a target have ended with one status, in a row. */
struct streak {
    const char *status;
    uint32_t count;
};

struct run {
    struct plan *plan;
    const struct graph *graph;
    const struct results *results;
    const struct run_options *options;
    const struct run_observer *observer;
    struct run_summary *summary;
    struct arena arena;
    struct host host;

    struct job_run *jobs;
    uint32_t *settled_tails; /* for each group, how many of its last jobs are known to be settled */
    struct ids woken;        /* units to look at again */
    struct queues queues;
    struct stock *stock;
    struct slurm *slurm; /* or NULL */
    VEC(struct task *) tasks;
    size_t busy, slots;
    struct pids strangers; /* children that this process had before the run */
    struct streak *streaks;

    bool *cell_told;
    struct ids late_cells; /* their own jobs are settled, but not all that their rows show */
    struct map notices;    /* that were given, so that each is given once */

    bool planned;   /* the first pass over the jobs is done */
    bool started;   /* a worker has been given a job */
    bool stopping;  /* no more jobs start */
    bool exclusive; /* such a job is running */
    bool news;      /* the reports are out of date */
    bool failed;
    struct error failure;

    bool knows_commit, dirty;
    const char *commit;
};

/* flow.c: from a job that has ended to the jobs that are ready. */

/* Decides about a unit, by its first job, if its needs are settled; else leaves it waiting for them. */
void flow_consider(struct run *run, uint32_t job, struct arena *arena);
/* Considers the units that were woken. */
void flow_advance(struct run *run);
/* Makes the job's outcome final. `scope` may be NULL. */
void flow_settle(struct run *run, uint32_t job, struct job_scope *scope, enum settled_by how, struct arena *arena);
/* Settles a unit that will not run, as blocked or pending. */
void flow_give_up(struct run *run, uint32_t job, enum job_state state, const char *reason);
/* Tells of the cells whose rows have become final; with `all`, after the first pass, it looks at every cell. */
void flow_tell_cells(struct run *run, bool all);

/* Starts no more jobs. The first reason is kept. */
void run_stop(struct run *run, const char *reason);
/* Stops because xbench cannot go on. */
void run_fail(struct run *run, const struct error *error);
PRINTF_LIKE(2, 3) void run_notice(struct run *run, const char *format, ...);
