/* Jobs grouped by a line of text, so that one cause is told once however many jobs it has. A zeroed struct is empty. */
#pragma once

#include "base/map.h"
#include "console/console.h"
#include "graph/graph.h"

struct causes {
    struct arena arena;
    struct map lines;
    VEC(struct ids) jobs; /* for each line */
};

/* Copies the line. Returns how many jobs it now has. */
size_t causes_add(struct causes *causes, const char *line, uint32_t job);
/* Appends the commonest causes, each with the first of its jobs; with `whole`, all causes and all jobs. */
void causes_print(const struct causes *causes, const struct graph *graph, bool whole, struct buf *out);
void causes_release(struct causes *causes);
