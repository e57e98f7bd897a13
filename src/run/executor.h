/* Between the loop and the places where jobs run. An executor takes units (a job, or a pair) that have work to do, and
 * in the end settles each or gives it back, with the functions of run/job_steps.h and run/ready.h. */
#pragma once

#include "plan/decide.h"
#include "run/resources.h"
#include "run/run.h"

#include <poll.h>

/* What all parts of a run share. */
struct run {
    struct plan *plan;
    const struct graph *graph;
    struct store *store;
    const struct results *results;
    const struct run_options *options;
    const struct run_observer *observer;
    struct run_summary *summary;
    struct arena arena;

    struct resources *resources;
    struct ready *ready;
    struct job_steps *steps;
    struct put_backs *put_backs;
    struct held *held;

    bool planned;   /* the first pass over the jobs is done */
    bool started;   /* a job has been started */
    bool stopping;  /* no more jobs start */
    bool exclusive; /* a job here has the machine to itself */
    bool news;      /* the reports are out of date */
    pid_t client;   /* a program that an executor waits for in run_meanwhile, or 0 */
};

/* What the loop sleeps on. */
struct waits {
    VEC(struct pollfd) descriptors; /* on the heap */
    double deadline;                /* on the steady clock */
};

/* Each turn of the loop calls `start`, `watch` and, after sleeping, `collect`. */
struct executor_type {
    /* Before the first pass. Leaves *self NULL if the run has no use for this executor. */
    bool (*open)(struct run *run, void **self, struct error *error);
    /* Sets *taken if the unit is now this executor's. */
    bool (*offer)(void *self, const struct decision *decision, const struct demand *demand, struct arena *arena,
                  bool *taken, struct error *error);
    /* Starts what can start; if the run is stopping, gives up what has not started. */
    void (*start)(void *self);
    /* Adds its descriptors, and brings the deadline forward. */
    void (*watch)(void *self, struct waits *waits);
    /* Takes in what has happened. `events` are the descriptors that it added. */
    void (*collect)(void *self, const struct pollfd *events);
    /* A signal has come, and running jobs must end; with `hurry`, at once. */
    void (*cancel)(void *self, bool hurry);
    /* Whether it has units that are not settled. */
    bool (*is_busy)(const void *self);
    void (*close)(void *self);
};

/* The first of a run's executors; and the one for this machine, which takes every unit and so comes last. */
extern const struct executor_type stamp_wait, local_executor;

/* Offers a unit to each executor in turn. */
bool run_offer(struct run *run, const struct decision *decision, const struct demand *demand, struct arena *arena,
               struct error *error);
/* Whether any executor but `self`, which may be NULL, has units that are not settled. */
bool run_others_are_busy(const struct run *run, const void *self);

/* For an executor's `start`, while it waits for a program: lets the other executors work for about so long. It may be
 * offered units meanwhile. */
void run_meanwhile(struct run *run, const void *self, pid_t client, double seconds);

/* Starts no more jobs. The first reason is kept. */
void run_stop(struct run *run, const char *reason);
/* Stops because xbench cannot go on. */
void run_fail(struct run *run, const struct error *error);
/* The same text is given only once. */
PRINTF_LIKE(2, 3) void run_notice(struct run *run, const char *format, ...);
