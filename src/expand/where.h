/* --where. */
#pragma once

#include "graph/graph.h"

/* Whether a job fits a --where condition. One whose cell lacks an axis that the condition names does not. */
bool where_fits(const struct graph *graph, uint32_t job, const struct expr *where, struct arena *scratch, bool *fits,
                struct error *error);
/* The axes that it names, directly or through other names. */
axis_set where_axes(const struct recipe *recipe, const struct expr *where);
