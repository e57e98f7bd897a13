/* From a request to its reply: what a worker does, here or on a cluster's node. */
#pragma once

#include "worker/host.h"
#include "worker/process.h"
#include "worker/spec.h"

struct server {
    struct supervisor supervisor;
    struct host host;
    struct observing *observing;
    /* The last rules, since most jobs have the one before's. */
    struct arena rules_arena;
    const struct rules *rules;

    struct serving *service; /* one that is up, in the arena of its request; or NULL */

    /* Optional: may change how a job's command ended, for one that a scheduler has ended. */
    void (*review_ending)(void *context, struct ending *ending);
    void *context;
};

/* `peer` is as for supervisor_start. */
bool server_start(struct server *server, int peer, struct error *error);
void server_release(struct server *server);

/* The caller holds the job's locks. When this returns, no process of the job's is left, unless it is a service that is
 * up. */
struct reply server_answer(struct server *server, const struct request *request, struct arena *arena);
/* For that service: as service_serve; and then the last reply, once no process of it is left. */
struct reply server_keep_service(struct server *server);
struct reply server_end_service(struct server *server);
