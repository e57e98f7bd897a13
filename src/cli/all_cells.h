/* --all: the cells that have run in an output folder, whatever settings they ran with. */
#pragma once

#include "graph/graph.h"

/* `graph` is that of the recipe as it is. Gives each axis the values that the folder's cells have too, and limits the
 * recipe to those cells; a graph built after that has them. Changes nothing if no cell has run. A search
 * only gains groups, and knows their cells itself. */
bool all_cells_widen(struct arena *arena, struct recipe *recipe, const struct graph *graph, struct error *error);
