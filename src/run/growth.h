/* Lets a search go on during a run. */
#pragma once

#include "run/executor.h"

/* Considers the units that were woken, and then each round that this lets a search choose, until all that is left has
 * to wait. Returns whether the search got any further. */
bool growth_advance(struct run *run);
/* Whether a search may yet add jobs whose cells lie under this one. */
bool growth_may_reach(const struct run *run, const struct cell *cell);
