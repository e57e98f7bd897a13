/* A worker and the unit that it is taking through its steps: for each member the guards, then the job. */
#pragma once

#include "worker/worker.h"
#include "run/resources.h"
#include "run/turn.h"

struct task {
    struct worker worker;
    bool busy;
    struct arena arena; /* for one unit */
    uint32_t job;       /* the unit's first */
    struct claim claim;
    bool decided, asking_guards;
    struct decision decision;
    struct turn *turns;
    size_t at; /* the member whose turn it is */
    uint64_t pair;
};

/* An idle task with a worker. NULL if no more workers can be started: the run then has fewer slots, or has failed. */
struct task *task_idle(struct run *run);
/* The task's claim is taken. */
void task_start(struct run *run, struct task *task, uint32_t job);
/* Call it when the worker's socket is readable. */
void task_listen(struct run *run, struct task *task);
/* Leaves a worker that has not ended its job in time to go on trying. */
void task_abandon(struct run *run, struct task *task);
void tasks_release(struct run *run);
