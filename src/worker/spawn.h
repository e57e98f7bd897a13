/* Starts a command so that as little as can be of the worker's time and memory counts as the command's. */
#pragma once

#include "worker/process.h"

/* In memory that is shared with the child until it has become the command. */
struct spawn {
    double at;          /* by the steady clock */
    double cpu_seconds; /* what the child had used by then */
    int failure;
    pid_t parent; /* which may be killed before the child has asked to go with it */
    pid_t pid;    /* if the spawner made it */
    bool in_chdir;
};

/* All that the child reads. */
struct exec {
    const char *program, *cwd;
    char *const *argv, *const *environment;
    int descriptors[3];
};

/* For a new child, which may share its parent's memory. */
_Noreturn void spawn_become(const struct exec *exec, struct spawn *spawn);

/* Returns the child, or -1. `arena` is all that the worker holds for the job. */
pid_t spawn_start(struct spawn *spawn, const struct launch *launch, const struct arena *arena);
/* Says why the command did not start, if `failure` is set once the child has ended. */
const char *spawn_explain(const struct spawn *spawn, const struct launch *launch, struct arena *arena);
