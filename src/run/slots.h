/* The units that run on this machine. A slot is a worker and the unit that it takes through its steps: for each member
 * the guards, then the job. In the end it settles the unit or gives it back, and releases its claim. */
#pragma once

#include "run/services.h"

/* They live as long as the run's arena, but their workers only until slots_close. */
struct slots *slots_new(struct run *run, struct workers *workers, struct services *services);
void slots_close(struct slots *slots);

/* NULL if there is none. If no more workers can be started, the run has fewer slots, or has failed. */
struct slot *slots_find_idle(struct slots *slots);
/* Empties an idle slot's arena, which is where the claim for slot_start must be. */
struct arena *slot_fresh_arena(struct slot *slot);
/* The services of the claim's demand must be SERVICES_UP. */
void slot_start(struct slot *slot, uint32_t job, const struct claim *claim);

/* Brings up the services of a pair's next member, which come before those of any other job. Returns whether a pair got
 * any further; if not, *pair_waits says whether one waits. Brings *retry_at forward. */
bool slots_resume(struct slots *slots, bool *pair_waits, double *retry_at);

size_t slots_busy(const struct slots *slots);
/* Whether no job runs here, and no service is starting or stopping. */
bool slots_are_still(const struct slots *slots);
/* Whether one has a pair whose members' services take turns. */
bool slots_take_turns(const struct slots *slots);

/* As in struct executor_type, for the slots and their services. With `abandoning`, slots_collect leaves the workers to
 * go on ending their jobs. */
void slots_watch(const struct slots *slots, struct waits *waits);
void slots_collect(struct slots *slots, const struct pollfd *events, bool abandoning);
void slots_cancel(struct slots *slots, bool hurry);
