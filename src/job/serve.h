/* From a request to its reply: what a worker does, here or on a cluster's node. */
#pragma once

#include "worker/host.h"
#include "worker/process.h"
#include "worker/spec.h"

struct server {
    struct supervisor supervisor;
    struct host host;
    /* The last read plan, since most jobs have the one before's. */
    struct arena plan_arena;
    const struct read_plan *plan;

    bool on_cluster;
    struct {
        int log; /* as for eviction_find */
        off_t log_start;
        const char *time_limit; /* for the record of a job that runs into it; NULL if that is no result */
    } cluster;
};

/* `peer` is as for supervisor_start. */
bool server_start(struct server *server, int peer, struct error *error);
void server_release(struct server *server);

/* The caller holds the job's locks. When this returns, no process of the job's is left. */
struct reply server_answer(struct server *server, const struct request *request, struct arena *arena);
