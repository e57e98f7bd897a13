/* Finds, among a list of cells, the first that agrees with a given cell on some axes. */
#pragma once

#include "graph/graph.h"

struct cell_index {
    const struct cell *all; /* the graph's */
    const uint32_t *listed; /* the cells to index, each of which has the axes */
    axis_set axes;
    uint32_t *slots; /* a place in the list, plus one */
    size_t mask;
};

struct cell_index cell_index_make(struct arena *arena, const struct cell *all, const struct ids *listed, axis_set axes);
/* A place in the list, or NO_ID. */
uint32_t cell_index_find(const struct cell_index *index, const struct cell *cell);
