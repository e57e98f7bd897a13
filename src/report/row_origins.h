/* SQL forgets where a row came from. This finds out again whether a row of an answer failed or is stale. */
#pragma once

#include "results/sheet.h"

/* A row of the answer is taken to come from the rows of `source` that agree with it in every column that both have; or
 * else, as after a computation, in those that are no measurements. It is stale if one of them is, and has the status of
 * the first if none passed. The answer's columns must have their roles. */
void row_origins_trace(struct arena *arena, const struct sheet *source, struct sheet *answer);
