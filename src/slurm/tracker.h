/* Follows the submitted batches, this run's and earlier ones', until each job's folder is free again. A job is free
 * once its node says that it has ended, or Slurm that its task is gone. It knows nothing of the recipe. */
#pragma once

#include "run/resources.h"
#include "slurm/commands.h"
#include "slurm/node_files.h"
#include "store/store.h"
#include "store/submitted.h"

struct tracked_task {
    struct tracked_batch *batch;
    uint32_t number;
    const char *id; /* of its array, or NULL */
    uint32_t first; /* of that array */
    bool unsent;
    uint8_t unsure_sends;
    struct claim claim;

    /* From its node. */
    size_t events_read;
    bool began, stopped;
    uint32_t active;   /* the job that runs or waits there, or NO_ID */
    double late_since; /* the next event tells of a record that cannot be seen yet */

    /* From Slurm. */
    const char *state, *reason; /* NULL if the last listing lacked it */
    bool witnessed;             /* this process has known it to be alive */
    double gone_since;
};

struct tracked_batch {
    struct submitted_batch *stored;
    struct tracked_task *tasks;
    bool own;               /* this run made it */
    struct strings options; /* for sbatch, if so */
    const char *last_said;  /* by an sbatch whose outcome was not sure */
    bool ending;            /* this run stops or cancels it */
    double since;
};

/* Each may be NULL. */
struct tracker_listener {
    void *context;
    /* A job waits on its node or starts; for NULL, it does neither any more. */
    void (*job_moves)(void *context, const char *job, const struct node_event *event);
    /* `lost`: its task left the queue without ending it. */
    void (*job_freed)(void *context, const struct tracked_task *task, const char *job, const struct reply *reply,
                      bool lost);
};

struct tracker {
    struct arena arena;
    struct store *store;
    struct resources *resources; /* to which a task that is over gives its claim back, or NULL */
    struct client client;
    struct tracker_listener listener;
    VEC(struct tracked_batch *) batches;
    struct map words; /* states, reasons and ids */
    size_t live;      /* tasks */
    double grace;     /* for what a node wrote to be seen here */
    bool hurry;       /* no grace */
    bool moved;       /* something has happened; the caller clears it */
    double asked_at, ask_by;
    char trouble[700]; /* why the last squeue gave no answer, or empty */
    bool no_squeue;    /* it cannot even be started */
};

bool tracker_init(struct tracker *tracker, struct store *store, struct error *error);
void tracker_release(struct tracker *tracker);

/* For a batch that this run has made. Its tasks start out unsent. */
struct tracked_batch *tracker_add(struct tracker *tracker, struct submitted_batch *stored);
/* Notes that sbatch was given these tasks. `id` may be NULL. */
void tracker_sent(struct tracker *tracker, struct tracked_batch *batch, struct array array, const char *id);
/* Withdraws a task that is not in the queue, and frees the jobs that it has left with this reply. */
void tracker_drop(struct tracker *tracker, struct tracked_task *task, const struct reply *reply, bool lost);

/* Takes in what the nodes have written. */
void tracker_read(struct tracker *tracker);
/* The same, and asks Slurm about the tasks that are left. */
void tracker_ask(struct tracker *tracker);
/* When that is next due, on the steady clock: the older the tasks, the later. */
double tracker_next_ask(const struct tracker *tracker);

static inline struct submitted_task *tracked_stored(const struct tracked_task *task)
{
    return &task->batch->stored->tasks.items[task->number];
}

/* `task` points at each that is not withdrawn. It is two loops, so `break` only goes on to the next batch. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `task` is declared. */
#define TRACKER_EACH(task, tracker)                                                                    \
    for (size_t batch_ = 0; batch_ < (tracker)->batches.len; batch_++)                                 \
        for (struct tracked_task *task = tracker_next_task((tracker)->batches.items[batch_], 0); task; \
             task = tracker_next_task(task->batch, task->number + 1))
/* NOLINTEND(bugprone-macro-parentheses) */
struct tracked_task *tracker_next_task(const struct tracked_batch *batch, uint32_t from);

/* Where a job of the task is, such as "running" or "queued (Priority)". */
const char *tracker_describe(const struct tracked_task *task, uint32_t job, struct arena *arena);
/* The tracker's own copy of a text that comes again and again. */
const char *tracker_word(struct tracker *tracker, const char *text);
