/* A worker is this program, started again with WORKER_OPTION as its only argument. It has a session of its own, so a
 * terminal's signals reach only the coordinator; and it ends its job when the coordinator goes, however that goes. */
#pragma once

#include "worker/channel.h"
#include "worker/spec.h"

#include <sys/types.h>

#define WORKER_OPTION "--internal-worker"

/* Serves the coordinator until that goes away. Returns the exit status. */
int worker_main(void);

/* The coordinator's end. */
struct worker {
    pid_t pid; /* 0 if it is not running */
    int socket;
};

/* `lock` is a descriptor that the worker keeps open for as long as it lives, or -1. */
bool worker_start(struct worker *worker, int lock, struct error *error);
/* The worker holds `locks`, which may be NULL, until it has answered. False if it has died. */
bool worker_send(const struct worker *worker, const struct request *request, const struct descriptors *locks);
/* Blocks. The reply lives in the arena. False if the worker has died. */
bool worker_receive(const struct worker *worker, struct arena *arena, struct reply *reply);
/* Makes it end its job, with or without the grace; it still answers. */
void worker_cancel(const struct worker *worker, bool hurry);
/* Hangs up. If `wait`, also waits until it has gone, and returns its wait status. */
int worker_stop(struct worker *worker, bool wait);
