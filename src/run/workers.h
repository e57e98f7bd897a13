/* The workers that a run has on this machine, and the processes that one leaves behind if it dies. */
#pragma once

#include "run/executor.h"
#include "worker/contain.h"
#include "worker/worker.h"

struct workers {
    const struct run *run;
    struct pids spared; /* the workers, and the children that this process had before the run */
};

void workers_init(struct workers *workers, const struct run *run);
void workers_release(struct workers *workers);

/* As worker_start and worker_stop. */
bool workers_start(struct workers *workers, struct worker *worker, struct error *error);
int workers_stop(struct workers *workers, struct worker *worker, bool wait);
/* As worker_receive. If the worker has died, it ends what that left, and the reply is REPLY_UNFINISHED. */
struct reply workers_receive(struct workers *workers, struct worker *worker, struct arena *arena);
