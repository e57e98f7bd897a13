/* What xbench says to Slurm's programs, and what their answers mean.
 *
 * An array's script is BATCH/FIRST.sh, where FIRST is the number of its first task. squeue shows that path, so a job is
 * known by it and never by its id alone, which xbench may have died before noting and which Slurm gives out again. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <sys/types.h>

/* They run in an environment that has nothing of an allocation that xbench is in. */
struct client {
    int lock; /* a descriptor that the program keeps open, or -1: the next run then waits for an sbatch that outlives
                 this */
    struct strings hidden; /* further variables that it does not get */
    /* Optional: called in place of sleeping while the program runs. */
    void (*pass_time)(void *context, pid_t program, double seconds);
    void *context;
};

enum client_end {
    CLIENT_PASSED,
    CLIENT_FAILED,
    CLIENT_UNSTARTED,
    CLIENT_CUT, /* by a signal to it or to xbench, or for taking too long */
};

struct client_answer {
    enum client_end end;
    const char *out;
    const char *said; /* its standard error on one printable line; never empty unless it passed */
};

/* Some of a batch's tasks, in a row. */
struct array {
    const char *dir;
    uint32_t first, count;
};

enum send_result {
    SEND_DONE,
    SEND_REFUSED,
    /* These four may mean that fewer tasks would be taken. */
    SEND_TOO_LARGE, /* for an array on this cluster */
    SEND_USER_LIMITED,
    SEND_GROUP_LIMITED, /* a limit on submitted jobs that the user shares with others */
    SEND_CLUSTER_FULL,
    SEND_UNREACHED,
    SEND_UNSURE, /* it may or may not be in the queue */
};

struct sending {
    enum send_result result;
    const char *id, *said;
};

bool slurm_write_script(struct array array, struct arena *arena, struct error *error);
struct sending slurm_send(const struct client *client, struct array array, const struct strings *options,
                          struct arena *arena);
/* Where Slurm puts what a task and its daemons print. */
const char *slurm_output_file(struct arena *arena, const char *dir, uint32_t first, uint32_t task);

/* The one that squeue, scontrol and scancel talk to. */
struct cluster {
    const char *name;     /* empty if it does not say */
    uint32_t array_limit; /* 1 if it has no arrays; a guess if it does not say */
};

struct cluster slurm_describe(const struct client *client, struct arena *arena);
/* Whether squeue answers, and shows no job that waits or runs: of this user, or of anyone. */
bool slurm_queue_is_empty(const struct client *client, bool of_anyone);
/* Whether the text starts with the name of a variable in which Slurm lists the GPUs that it gave. */
bool slurm_lists_gpus(const char *variable);

struct listed_task {
    const char *batch; /* the name of the script's folder */
    uint32_t first, task;
    const char *id, *state, *reason;
};

struct queue_listing {
    VEC(struct listed_task) tasks;
    bool empty; /* it has no job at all, xbench's or other */
};

/* One squeue for all jobs of these users, the lately ended ones too. */
struct client_answer slurm_list(const struct client *client, const struct strings *users, struct arena *arena,
                                struct queue_listing *listing);
bool slurm_state_is_final(const char *state);
/* Whether the controller says in so many words that it has no job of the batch under this id. */
bool slurm_denies(const struct client *client, const char *id, const char *batch);

struct client_answer slurm_cancel(const struct client *client, const struct strings *ids, bool running_too,
                                  struct arena *arena);
