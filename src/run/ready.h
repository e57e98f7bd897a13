/* From a job that has ended to the jobs that are ready. A unit is named by its first job. */
#pragma once

#include "run/executor.h"

/* It lives as long as the run's arena. */
struct ready *ready_new(struct run *run);

/* Decides about a unit if its needs are settled, and offers it to the executors if it has work; or leaves it waiting.
 */
void ready_consider(struct run *run, uint32_t job, struct arena *arena);
/* Gives a unit back, to be decided about afresh by ready_advance. */
void ready_wake(struct run *run, uint32_t job);
/* Gives a unit back, to be decided about afresh once another job, which is not settled, is. */
void ready_wait_for(struct run *run, uint32_t job, uint32_t awaited);
/* Has a settled job, with its pair, run again to put its files back. */
void ready_put_back(struct run *run, uint32_t job);
/* Whether the job was settled by running it. */
bool ready_has_run(const struct run *run, uint32_t job);
bool ready_has_woken(const struct run *run);
void ready_advance(struct run *run);
/* The graph has grown, and these jobs are no longer settled. */
void ready_follow_graph(struct run *run, const struct ids *reopened);
/* Wakes the units that wait for the search to stop. */
void ready_wake_late(struct run *run);

/* The job ran, or its logs were read again, and it will be decided anew: it then does not count as simply fresh. */
void ready_note_work(struct run *run, uint32_t job, enum settled_by how);
/* Makes the job's outcome final. `scope` may be NULL. */
void ready_settle(struct run *run, uint32_t job, struct job_scope *scope, enum settled_by how, struct arena *arena);
/* Settles a unit that will not run, as blocked or pending. */
void ready_give_up(struct run *run, uint32_t job, enum job_state state, const char *reason);
/* The same for an error: an ERROR_SYSTEM ends the run, and any other gives the unit that state. */
void ready_fail(struct run *run, uint32_t job, enum job_state state, const struct error *error);

/* Before a service starts: takes back its outcome, if it has one. */
void ready_reopen(struct run *run, uint32_t job);
/* When nothing else is left to do: settles the services that no client has started. Returns whether there was one. */
bool ready_settle_services(struct run *run);

/* Tells of the cells whose rows have become final; with `all`, after the first pass, it looks at every cell. */
void ready_tell_cells(struct run *run, bool all);
/* After the last job: makes pending each result whose inputs have changed since, and tells of its cell again. */
void ready_recheck(struct run *run);
