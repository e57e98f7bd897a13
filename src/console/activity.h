/* How far a run is: which jobs run or wait, how many are done, and how long the rest may take. */
#pragma once

#include "console/log_copy.h"
#include "console/screen.h"
#include "console/tally.h"
#include "run/run.h"

struct active_job {
    uint32_t job;
    double since;            /* by the steady clock */
    struct arena arena;      /* for all of the below */
    const char *waits_for;   /* NULL if it runs */
    const char *service;     /* its state, if it is one */
    struct strings logs;     /* if it runs */
    struct log_copy *copies; /* one for each log while they are streamed, or NULL */
};

struct target_pace {
    size_t left;                        /* selected jobs that are not settled */
    size_t timed, kept;                 /* jobs that ran in this run, and results from earlier ones */
    double timed_seconds, kept_seconds; /* their sums */
};

struct activity {
    const struct plan *plan;
    uint32_t slots;
    size_t total, done; /* selected jobs */
    VEC(bool) counted;  /* for each job: it is in `total` */
    struct tally tally;
    VEC(struct active_job) jobs; /* the oldest first */
    struct target_pace *paces;   /* for each target */
    struct buf queue;            /* where the jobs that Slurm has are; may be empty */
    double first_start, busy_seconds;
};

void activity_init(struct activity *activity, const struct plan *plan, uint32_t slots);
void activity_release(struct activity *activity);

/* NULL if the job neither runs nor waits. The pointer lasts until the next change. */
struct active_job *activity_find(struct activity *activity, uint32_t job);
struct active_job *activity_start(struct activity *activity, uint32_t job, const struct strings *logs);
/* NULL: it no longer waits. */
void activity_wait(struct activity *activity, uint32_t job, const char *what);
void activity_end(struct activity *activity, uint32_t job);
/* Results may have selected the job, or dropped it; and the graph may have grown. */
void activity_count(struct activity *activity, uint32_t job);
/* For a selected job. */
void activity_settle(struct activity *activity, uint32_t job, enum settled_by how);

/* Takes that back. */
void activity_reopen(struct activity *activity, uint32_t job);

/* Once all that is fresh has been settled: takes in how long the other jobs ran last time. */
void activity_recall_durations(struct activity *activity);
/* Negative if there is nothing to go by. */
double activity_seconds_left(const struct activity *activity);

/* What a terminal shows while jobs run. */
void display_draw(struct screen *screen, const struct activity *activity);
