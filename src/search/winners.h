/* `best` on a target: the cells in which it has jobs. */
#pragma once

#include "plan/chooser.h"

/* It lives in the arena, and holds until settled jobs change. */
struct winners *winners_new(struct arena *arena, const struct plan *plan, const struct best_keys *best);
struct ruling winners_rule(struct winners *winners, uint32_t job);
