/* Tells whether Slurm is ending a task, and why. Its signal reaches the job and xbench in no fixed order, and the job
 * may answer it with any exit status; but before it sends any, Slurm writes the cause to the task's output file. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <sys/types.h>

enum eviction { EVICTION_NONE, EVICTION_TIME_LIMIT, EVICTION_OTHER };

/* Looks at what the file, a descriptor, has from the offset on. */
enum eviction eviction_find(int log, off_t from);
/* A job that is preempted with a GraceTime has only its steps signalled, and srun writes the cause to the job's own
 * logs. This copies it from there to standard error, which is the task's output file. */
void eviction_pass_on(struct arena *arena, const struct strings *logs);
/* Slurm's words for the last one in the file, such as "CANCELLED DUE TO TIME LIMIT", or NULL. */
const char *eviction_words(struct arena *arena, const char *path);
