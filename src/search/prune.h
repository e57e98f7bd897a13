/* Skips the jobs that lie beyond a failure: those with no earlier value on any of its rule's axes, and the same values
 * on the others. A job therefore waits for all cells that could prune it. */
#pragma once

#include "plan/chooser.h"

/* For one rule of one target. It lives in the arena, and holds until settled jobs change. */
struct pruning *pruning_new(struct arena *arena, const struct plan *plan, uint32_t target,
                            const struct prune_rule *rule);
struct ruling pruning_rule(struct pruning *pruning, uint32_t job);
