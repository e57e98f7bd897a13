/* The jobs that were handed to a cluster, whose folders nothing here may touch until the cluster has done with them.
 * A batch is a folder in .xbench/slurm, and is on the disk before the scheduler hears of it:
 *
 *   batch       the jobs of each task, the jobs whose results they use, and the resources that they were given
 *   N.task      what task N is to do. Removing it withdraws the task, which then does nothing if it still starts
 *   N.events    what the task has done, written on its node
 *   stop        tells the tasks to start no more jobs
 *
 * The scheduler's own files lie beside these. */
#pragma once

#include "base/error.h"
#include "base/map.h"

#define SUBMITTED_STOP "stop"

struct submitted_job {
    const char *name;
    bool released;
};

struct submitted_task {
    VEC(struct submitted_job) jobs;
    bool withdrawn;
};

struct submitted_batch {
    const char *name, *dir; /* the name is one that no other batch has had */
    uint32_t user;
    VEC(struct submitted_task) tasks;
    struct strings needs, resources;
    size_t live; /* tasks that are not withdrawn */
};

/* How often a job is in a batch, and how many batches use its result. */
struct hold {
    uint32_t as_job, as_need;
};

struct submitted {
    struct arena *arena;
    const char *output;
    bool writable; /* if not, releasing and withdrawing change nothing on the disk */
    VEC(struct submitted_batch *) batches;
    struct map names;
    VEC(struct hold) holds; /* for each of those names */
};

/* It lives as long as the arena. The batches of a folder that this one is a copy of are left out. NULL on failure. */
struct submitted *submitted_load(struct arena *arena, const char *output, bool writable, struct error *error);

/* The job's number among the names, to which it is added if need be. */
uint32_t submitted_number(struct submitted *submitted, const char *job);
bool submitted_holds(const struct submitted *submitted, const char *job);

/* Makes a batch's folder. The caller adds tasks and needs, in the list's arena, and writes each task's file; after
 * submitted_commit the batch holds its jobs, even if that failed. */
struct submitted_batch *submitted_begin(struct submitted *submitted, struct error *error);
bool submitted_commit(struct submitted *submitted, struct submitted_batch *batch, struct error *error);

const char *submitted_task_file(struct arena *arena, const char *dir, size_t task);
const char *submitted_events_file(struct arena *arena, const char *dir, size_t task);

/* For a job that its task will not touch again. */
void submitted_release(struct submitted *submitted, struct submitted_job *job);
/* Releases all of the task's jobs. The batch's folder goes with its last task. */
void submitted_withdraw(struct submitted *submitted, struct submitted_batch *batch, size_t task);
