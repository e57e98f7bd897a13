/* A small process that starts commands as children of the worker. A fork costs a tenth of a short job, and after a
 * vfork the kernel would count the worker's memory toward the job's peak; the spawner has little, so it can vfork.
 *
 * It is a child that signals no exit, so a wait without __WALL does not see it. */
#pragma once

#include "worker/process.h"

/* Does nothing if it runs already. Call it when the worker holds nothing of a job. */
void spawner_start(struct supervisor *supervisor);
void spawner_stop(struct supervisor *supervisor);
/* As spawn_start, which it falls back on. */
pid_t spawner_spawn(struct supervisor *supervisor, const struct launch *launch, const struct arena *arena);
