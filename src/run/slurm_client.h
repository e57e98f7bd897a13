/* Runs one of Slurm's programs to its end, in an environment that has nothing of an allocation that xbench is in. */
#pragma once

#include "base/vec.h"

struct client {
    int lock; /* a descriptor that the program keeps open, or -1: the next run then waits for an sbatch that outlives
                 this */
    struct strings hidden; /* further variables that it does not get */
    /* Optional: called now and then while the program runs. */
    void (*tick)(void *context);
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

struct client_answer client_run(const struct client *client, const struct strings *argv, struct arena *arena);
