/* The units that are in Slurm's queue, or wait for jobs which are: from the tracker's news to settled jobs. */
#pragma once

#include "run/executor.h"
#include "slurm/tracker.h"

/* It lives as long as the run's arena, and is the tracker's listener. */
struct awaited *awaited_new(struct run *run, struct tracker *tracker);
size_t awaited_count(const struct awaited *awaited);

/* Starts to wait for a unit that this run has put in a batch. */
void awaited_add_own(struct awaited *awaited, uint32_t job);
/* Starts to wait if the unit's folders or resources are an earlier run's jobs', and says whether it did. */
bool awaited_add_if_held(struct awaited *awaited, uint32_t job, const struct demand *demand);
/* Settles, or decides anew about, the units whose wait is over. */
void awaited_collect(struct awaited *awaited);

/* Tells the tasks of the batches that are this run's to start no more jobs, and leaves all other units pending. */
void awaited_stop(struct awaited *awaited);
/* Leaves all units pending. */
void awaited_abandon(struct awaited *awaited, const char *reason);
