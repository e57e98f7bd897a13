/* What a graph keeps for graph/ and expand/ alone, and the steps that build it. */
#pragma once

#include "graph/cell_index.h"
#include "graph/graph.h"
#include "graph/resources.h"
#include "recipe/resolve.h"

/* What $gpu gives before a device is chosen. */
const char *device_stand_in(const char *resource, struct arena *arena);

/* What names mean for a resource's keys. It must stay where it is. */
struct device_scope {
    struct scope scope;
    struct resolver resolver;
    const char *device; /* NULL for the stand-in */
};

void device_scope_init(struct device_scope *scope, const struct recipe *recipe, const char *device,
                       struct arena *arena);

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
    struct arena indexes;           /* for what is made anew when the graph grows */
    size_t own_groups, own_members; /* those of cells and pairs; the rest are what jobs need */
    struct cell_walk *walk;
    struct point_cursor *cursor; /* if there is a search */
};

/* The jobs of one target in one cell. */
struct batch {
    uint32_t target, cell;
    uint32_t place; /* of the cell in a paired target's target_cells */
    uint32_t first; /* of its jobs in graph.members */
};

struct batches {
    VEC_FIELDS(struct batch);
};

/* Finds the search's groups, and makes room for all that it may add. */
bool graph_prepare_search(struct graph *graph, struct error *error);
/* Adds the jobs of the batches, which it empties, and finds anew what each job needs. */
bool graph_add_jobs(struct graph *graph, struct batches *batches, struct error *error);
/* Drops the groups that jobs need, so that more cells can follow those that there are. */
void graph_disconnect_jobs(struct graph *graph);

/* Adds a group with room for its members, which the caller fills in. */
uint32_t graph_add_group(struct graph *graph, size_t count);
