/* What a graph keeps for graph/ alone, and the steps that build it. */
#pragma once

#include "graph/cell_index.h"
#include "graph/resources.h"
#include "recipe/compiled.h"

struct resource_facts {
    struct pool pool;
    struct strings locks; /* for each of its devices, and for the stand-in of one */
};

struct graph_tables {
    struct ids *target_cells; /* for each target, in cell order. Its jobs in the nth are the nth run of target_jobs */
    struct cell_index *target_index; /* for each target, over those cells and all its axes */
    struct resource_facts *resources;
    bool has_locks, has_prepare;
    size_t target_count;
};

/* The jobs of one target in one cell. */
struct batch {
    uint32_t target, cell;
    uint32_t place; /* of the cell in the target's target_cells */
    uint32_t first; /* of its jobs in graph.members */
};

struct batches {
    VEC_FIELDS(struct batch);
};

/* Sets axis_values, cells, each cell's group, and target_cells. Appends the batches, on the heap, by cell and then by
 * target. The graph's vectors grow on the heap too. */
bool graph_find_cells(struct graph *graph, struct arena *arena, struct batches *batches, struct error *error);
/* Sets jobs, target_jobs, target_index, the members of the cells' groups, and the pairs. */
void graph_order_jobs(struct graph *graph, struct arena *arena, struct batches *batches);
/* Sets `needed`, and adds its groups. */
bool graph_connect_jobs(struct graph *graph, struct arena *arena, struct error *error);

/* Adds a group with room for its members, which the caller fills in. */
uint32_t graph_add_group(struct graph *graph, size_t count);
