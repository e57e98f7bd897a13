/* What xbench says to Slurm's programs, and what their answers mean.
 *
 * An array's script is BATCH/FIRST.sh, where FIRST is the number of its first task. squeue shows that path, so a job is
 * known by it and never by its id alone, which xbench may have died before noting and which Slurm gives out again. */
#pragma once

#include "base/error.h"
#include "run/slurm_client.h"

/* Some of a batch's tasks, in a row. */
struct array {
    const char *dir;
    uint32_t first, count;
};

enum send_result {
    SEND_DONE,
    SEND_REFUSED,
    SEND_TOO_LARGE, /* for an array on this cluster */
    SEND_LIMITED,   /* the user or the cluster may have no more jobs for now */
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

/* The most tasks that an array may have; 1 if the cluster has no arrays. A guess if it does not say. */
uint32_t slurm_array_limit(const struct client *client);

struct listed_task {
    const char *batch; /* the name of the script's folder */
    uint32_t first, task;
    const char *id, *state, *reason;
};

struct listing {
    VEC(struct listed_task) tasks;
    bool empty; /* it has no job at all, xbench's or other */
};

/* One squeue for all jobs of these users, the lately ended ones too. */
struct client_answer slurm_list(const struct client *client, const struct strings *users, struct arena *arena,
                                struct listing *listing);
bool slurm_state_is_final(const char *state);
/* Whether the controller says in so many words that it has no job of the batch under this id. */
bool slurm_denies(const struct client *client, const char *id, const char *batch);

struct client_answer slurm_cancel(const struct client *client, const struct strings *ids, bool running_too,
                                  struct arena *arena);
