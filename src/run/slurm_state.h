/* What the files behind run/slurm.h share. */
#pragma once

#include "run/slurm.h"
#include "slurm/tracker.h"

/* Ready units that can share an array. */
struct lane {
    struct strings options;          /* for sbatch */
    VEC(struct resource_use) grants; /* the devices that Slurm chooses */
    const char *time_limit;
    uint32_t pack;
    double since; /* it last ceased to be empty */
};

/* A unit that is in the queue, or that waits for jobs which are. */
struct awaited {
    uint32_t job;
    enum { AWAITED_OWN, AWAITED_INHERITED, AWAITED_OTHERS } kind;
    uint32_t name;                       /* of a held job, among the submitted names; or NO_ID */
    const struct submitted_batch *batch; /* which has a resource that it needs, or NULL */
};

/* What is known of a submitted job, by the number of its name. */
struct fate {
    uint32_t job; /* NO_ID unless it is awaited */
    bool ending;  /* this run stops its task */
    bool lost;    /* while this run followed it */
    bool blocked;
    const char *reason;
};

struct slurm {
    struct tracker tracker;
    struct map lane_keys;
    VEC(struct lane) lanes; /* a demand's `lane` counts these from 1 */
    struct queues ready;
    VEC(struct awaited) awaited;
    VEC(struct fate) fates;

    uint32_t array_limit; /* 0 until it is known */
    uint32_t send_size;   /* less than that while a limit on submitted jobs bites */
    double send_at, send_pause;
    bool submit_wanted; /* there may be something new to submit */
    double submit_at;
    double moved_at, read_at;

    bool stopped;
    double cancel_deadline; /* 0 until a signal has come */
};

/* slurm_lanes.c: what a unit asks of Slurm. */
bool slurm_enqueue(struct run *run, const struct decision *decision, const struct demand *demand, struct arena *arena,
                   struct error *error);

/* slurm_batch.c: from ready units to batches on the disk. Returns whether it made one. */
bool slurm_make_batch(struct run *run, size_t queue);

/* slurm_send.c: from those to Slurm's queue. */

void slurm_submit(struct run *run);
bool slurm_has_unsent(const struct slurm *slurm);
/* Withdraws the tasks that Slurm does not have; of one batch, or for NULL of all. */
void slurm_drop_unsent(struct run *run, const struct tracked_batch *batch, const struct reply *reply);

/* slurm_results.c: from the tracker's news to settled jobs. */

struct tracker_listener slurm_listener(struct run *run);
struct fate *slurm_fate(struct run *run, const char *job);
/* Starts to wait for a unit that this run has put in a batch. */
void slurm_await_own(struct run *run, uint32_t job);
/* Starts to wait if the unit's folders or resources are an earlier run's jobs', and says whether it did. */
bool slurm_await_earlier(struct run *run, uint32_t job, const struct demand *demand);
/* Settles, or decides anew about, the units whose wait is over. */
void slurm_collect(struct run *run);
/* Leaves the awaited units pending; without `all`, only those that this run does not stop. */
void slurm_abandon(struct run *run, bool all, const char *reason);
