/* Finds and signals every process that descends from this one. Linux only: a subreaper adopts its orphaned descendants,
 * so none can leave the tree, whatever session it starts. */
#pragma once

#include "base/vec.h"

#include <sys/types.h>

/* After TERM, how long processes have before KILL, unless `grace` says. */
#define CONTAIN_GRACE_SECONDS 5.0

struct pids {
    VEC_FIELDS(pid_t);
};

void contain_adopt_orphans(bool adopt);
/* Whether a descendant is in the midst of exiting, or a child has exited and was not waited for. */
bool contain_has_exiting(void);

/* Signals the descendants that are not in `done`, which may be NULL, and adds to it those that do not ignore TERM.
 * Signal 0 only lists them, all. Leaves out the children in `spared`, which may be NULL, with all that descends from
 * those. Returns how many descendants are alive. */
size_t contain_signal(int number, const struct pids *spared, struct pids *done);
/* The same for one child, whether or not /proc shows it, as under hidepid it may not. It tries each process id in turn,
 * which can take a second. */
void contain_signal_hidden(int number, struct pids *done);
