/* The loop: plans each job when those before it have ended, and runs, restores or reads again what is not fresh. */
#pragma once

#include "plan/plan.h"
#include "results/results.h"

enum settled_by {
    SETTLED_FRESH,
    SETTLED_RESTORED,
    SETTLED_REREAD,
    SETTLED_RAN,
    SETTLED_UNRUN, /* skipped, blocked or pending */
};

/* Every function must be set. Text lasts only for the call, and is printable. */
struct run_observer {
    void *context;
    /* Once, before the first job starts, when all that is fresh has been settled. */
    void (*planned)(void *context);
    /* A job has work to do. Only now may earlier results have made it one of the selected. */
    void (*job_queued)(void *context, uint32_t job);
    /* A job's command, or the reading of its logs, starts. `logs` are absolute paths, and may not exist yet; a retry
     * replaces them. A job may start again before it is settled. */
    void (*job_started)(void *context, uint32_t job, const struct strings *logs);
    /* The job has ended; it is settled next, or with the rest of its pair. */
    void (*job_ended)(void *context, uint32_t job);
    /* A job waits for something outside this run, such as "the lock /tmp/ipu.lock". NULL: it no longer does. Of many
     * jobs that wait for one thing, only the first is told of. */
    void (*job_waits)(void *context, uint32_t job, const char *what);
    /* A service here, between job_started and job_ended, is "starting", "up" or "stopping". It is settled once ready.
     */
    void (*service_changed)(void *context, uint32_t job, const char *state);
    /* A service that was settled starts after all, or again; it will be settled anew. Its outcome is still the old. */
    void (*job_reopened)(void *context, uint32_t job);
    /* Where the jobs that Slurm has are: "8 running", "12 queued (Priority)" ... */
    void (*queue_changed)(void *context, const struct strings *counts);
    /* Once for every job, selected or not. One that was left pending when the run stopped has no reason. */
    void (*job_settled)(void *context, uint32_t job, enum settled_by how);
    /* Once for every cell, when its row is final. */
    void (*cell_settled)(void *context, uint32_t cell);
    /* A warning or notice, on one line. */
    void (*notice)(void *context, const char *line);
    /* Called every `tick_seconds` while jobs run or wait, if that is not 0; and when the terminal changes size. */
    void (*tick)(void *context);
    double tick_seconds;
    /* Time to write the reports, while results still come in. Never while an exclusive job runs, and so seldom that it
     * takes at most 5% of the time. */
    bool (*checkpoint)(void *context, struct error *error);
};

struct run_options {
    uint32_t slots;   /* -j */
    bool slots_given; /* so it also bounds the tasks in Slurm's queue */
    bool fail_fast;
    bool detach;
    struct run_observer observer;
    const struct executor_type *const *executors; /* in the order in which they are offered a job; ends with NULL */
};

struct run_summary {
    size_t ran, fresh, restored, reread; /* of selected jobs */
    size_t outdated;                     /* results that an input's change during the run has made pending */
    size_t queued;                       /* jobs that Slurm still has */
    bool detached;
    bool guard_stopped;
    const char *stopped; /* why no more jobs were started, or NULL */
    const char *commit;  /* that the first job started at, or NULL; it lives as long as the plan */
    bool dirty;
    const char *other_host; /* one on which fresh results were measured, or NULL */
};

/* Needs a writable store, and signals_catch. Afterwards every outcome is final, also after a failure or a signal, so
 * the reports can be written. An ERROR_INPUT is a mistake in the recipe or a refusal, and then nothing ran. */
bool run_sweep(struct plan *plan, const struct results *results, const struct run_options *options,
               struct run_summary *summary, struct error *error);

/* After plan_survey on a writable store: brings each cell's result.json, and what jobs publish, up to date. For
 * commands that change results without running anything. */
bool run_refresh(struct plan *plan, const struct results *results, struct error *error);

struct acceptance {
    size_t accepted;
    bool restored;  /* some earlier result was current, and has been put back */
    size_t refused; /* stale, but for a cause that cannot be forgiven */
};

/* `xbench accept`, for the selected jobs. It takes the place of plan_survey, and needs a writable store. */
bool run_accept(struct plan *plan, struct acceptance *acceptance, struct error *error);
