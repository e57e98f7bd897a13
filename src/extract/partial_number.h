/* Notices a pattern that takes only a piece of a number, as `[\d.]+` does of 1.5e-3, and `(\d+) ms` of 12.5 ms. */
#pragma once

#include "log/scan.h"

/* For a group of the query's last match: a reason if it is such a piece, or NULL. A pattern that itself matches what
 * lies beside the group, as `(\d+)\.` does, is taken to mean the cut. For a number that is wanted in `unit`, another
 * unit after it and the rest of a clock time are pieces too. `unit` and `decimal`, the key, may be NULL. */
const char *partial_number_reason(struct arena *arena, const struct log_query *query, size_t group, const char *line,
                                  size_t len, const char *unit, const char *decimal);
