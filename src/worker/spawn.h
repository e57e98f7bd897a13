/* Starts a command so that as little as can be of the worker's time and memory counts as the command's. */
#pragma once

#include "worker/process.h"

/* In memory that is shared with the child until it has become the command. */
struct birth {
    double at;          /* by the steady clock */
    double cpu_seconds; /* what the child had used by then */
    int failure;
    bool in_chdir;
};

/* Returns the child, or -1. `arena` is all that the worker holds for the job. */
pid_t birth_start(struct birth *birth, const struct launch *launch, const struct arena *arena);
/* Says why the command did not start, if `failure` is set once the child has ended. */
const char *birth_explain(const struct birth *birth, const struct launch *launch, struct arena *arena);
