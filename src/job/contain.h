/* Finds and signals every process that descends from this one. Linux only: a subreaper adopts its orphaned descendants,
 * so none can leave the tree, whatever session it starts. */
#pragma once

#include "base/vec.h"

#include <sys/types.h>

/* After TERM, how long processes have before KILL. */
#define CONTAIN_GRACE_SECONDS 5.0

struct pids {
    VEC_FIELDS(pid_t);
};

void contain_adopt_orphans(void);

/* Signals the descendants that are not in `done`, and adds them to it if it is not NULL. Leaves out the children in
 * `spared`, which may be NULL, with all that descends from those. Returns how many descendants are alive. */
size_t contain_signal(int number, const struct pids *spared, struct pids *done);
