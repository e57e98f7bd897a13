/* The cells of some targets, sorted into sets that agree on some axes. */
#pragma once

#include "graph/cell_index.h"

struct cell_sets {
    struct cell_index index;
    uint32_t *numbers;    /* of the set, at the place of its first cell in the index */
    VEC(struct ids) sets; /* each in cell order, target by target */
};

struct cell_sets cell_sets_make(struct arena *arena, const struct graph *graph, const struct ids *targets,
                                axis_set axes);
/* The number of the set that agrees with this cell, or NO_ID. */
uint32_t cell_sets_find(const struct cell_sets *sets, const struct cell *cell);
