/* Holds the units that have ended, and cannot be settled yet.
 * - A file that changed under a job may be scratch, which shows only in the record of the job that changed it. Such a
 *   unit waits until the jobs that ran beside it have ended.
 * - Where there are large inputs (files/input_sets.h), every unit waits for the next look at them: for its own sake, or
 *   so that the jobs after it see what it wrote there. */
#pragma once

#include "run/executor.h"

/* It lives as long as the run's arena. */
struct held *held_new(struct run *run);

void held_note_start(struct run *run, uint32_t job);
void held_note_end(struct run *run, const struct decision *decision);
/* False if the unit has nothing to wait for. For an `urgent` one the look is taken at once. */
bool held_add(struct run *run, uint32_t job, bool may_be_scratch, bool urgent);
/* The held units that have waited long enough, or with `all` every one. They are then no longer held. */
struct ids held_release(struct run *run, bool all, struct arena *arena);
/* When to ask for those again, on the steady clock. */
double held_deadline(const struct run *run);
