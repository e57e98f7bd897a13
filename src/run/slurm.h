/* The part of a run that has to do with Slurm. A run has it if its executor is Slurm, or if an earlier run has left
 * jobs in the queue; otherwise run->slurm is NULL, and none of these but slurm_open may be called. */
#pragma once

#include "run/state.h"

/* Before the first pass: learns which of the jobs that were submitted earlier are gone. */
bool slurm_open(struct run *run, struct error *error);
void slurm_close(struct run *run);

/* For a unit that has work. Sets *taken if it is now Slurm's business: to be submitted, or to wait for submitted jobs.
 */
bool slurm_offer(struct run *run, const struct decision *decision, const struct demand *demand, struct arena *arena,
                 bool *taken, struct error *error);

/* A job here has given its resources back. */
void slurm_note_room(struct run *run);

/* Does what is due: takes in results, submits, cancels. */
void slurm_step(struct run *run);
/* When more is due, on the steady clock. */
double slurm_deadline(const struct run *run);
/* Whether it has units that are not settled. */
bool slurm_is_busy(const struct run *run);
