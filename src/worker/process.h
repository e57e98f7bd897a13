/* Runs one command to its end, and the end of all that it started. Only a process that has no other children may. */
#pragma once

#include "worker/log_watch.h"

#include <signal.h>

/* TERM, INT or HUP, or the hang-up of `peer`, asks for the command to be ended. This one skips the grace. */
#define SUPERVISOR_HURRY SIGUSR1

struct supervisor {
    int signals, peer;
    int lifeline; /* or -1. When it is readable a pause ends, and so does a job's command */
    bool cancelled, hurried;
    struct capture *captures; /* two that are read during each pause, or NULL */
    struct spawn *spawn;      /* two: the second is for a command beside a service */
    pid_t spawner;            /* or 0 */
    int spawner_socket;
};

/* Blocks those signals, and makes this process a subreaper. `peer` may be -1. */
bool supervisor_start(struct supervisor *supervisor, int peer, struct error *error);
/* The signals that a new supervisor should be started with blocked, so that none comes too early. */
void supervisor_signals(sigset_t *set);
/* Takes in what has come, and says whether the work is cancelled. */
bool supervisor_cancelled(struct supervisor *supervisor);
/* Waits until the steady deadline, or a signal. */
void supervisor_pause(struct supervisor *supervisor, double deadline);

struct launch {
    const char *program; /* NULL: look argv[0] up on this process's PATH */
    const struct strings *argv;
    char *const *environment;
    const char *cwd;
    int descriptors[3];
    double timeout, stall; /* 0 for none */
    double grace;
    struct log_watch *watch; /* or NULL */
    bool despite_cancel;     /* only hurrying ends it */
};

enum ended {
    ENDED_ITSELF,
    ENDED_UNSTARTED,
    ENDED_TIMEOUT,
    ENDED_STALL,
    ENDED_RULE,
    ENDED_PATTERN,
    ENDED_CANCEL,
    ENDED_SERVICE,     /* by the lifeline */
    ENDED_READY,       /* a service, which goes on */
    ENDED_SLURM_LIMIT, /* never from process_run, which cannot tell it from a cancel */
};

struct ending {
    enum ended how;
    const char *reason;              /* unless it ended itself */
    const struct failure_rule *rule; /* for ENDED_RULE */
    const char *limit;               /* for ENDED_SLURM_LIMIT, as the recipe gives it */
    int returncode;                  /* negative: a signal */
    double started, seconds, user_seconds, system_seconds;
    int64_t max_rss_kb;
    bool left_processes; /* when it ended itself */
};

struct ending process_run(struct supervisor *supervisor, const struct launch *launch, struct arena *arena);
/* TERM, and KILL after the grace. Returns when the last is gone. */
void process_end_descendants(struct supervisor *supervisor, double grace);
