/* The nested loops over the axes that find cells, for graph/ alone. A recipe with a search keeps its walk, to look at
 * single points and to add their cells later. */
#pragma once

#include "graph/axis_values.h"
#include "graph/cell_names.h"
#include "graph/private.h"

struct cell_walk {
    struct graph *graph;
    const struct recipe *recipe;
    struct arena *arena, lasting, scratch;
    struct error *error;
    struct choice choice;
    uint32_t positions[RECIPE_MOST_AXES]; /* of the choice's values in their lists */
    bool has_dependent_axes;
    struct cell_scope *top_scope;
    VEC(struct condition) conditions;
    struct walker *walkers;
    uint32_t *lists; /* room for two lists of targets at each level */
    struct axis_numbering numberings[RECIPE_MOST_AXES];
    uint64_t visits, tries;
    bool counting;
    double counted;
    struct batches batches; /* on the heap */
    struct buf name;
    uint32_t *cell_of; /* for each target at a leaf */

    /* Along these axes it goes only to the position in `pins`, and passes over the leaves that it has seen before. */
    axis_set pinned;
    uint32_t pins[RECIPE_MOST_AXES];
    uint32_t pinned_ids[RECIPE_MOST_AXES]; /* of the values that it found there */
    struct map leaves;
};

/* It lives as long as the arena, or until cell_walk_release. Sets the graph's axis_values. */
struct cell_walk *cell_walk_new(struct graph *graph, struct arena *arena, struct error *error);
void cell_walk_release(struct cell_walk *walk);

/* Adds the cells of all targets that have no searched axis: to the graph's cells, groups and target_cells, and to the
 * batches, by cell and then by target. */
bool cell_walk_all(struct cell_walk *walk);
/* The same for these targets, under the pins. */
bool cell_walk_pinned(struct cell_walk *walk, const struct ids *targets);

/* The values of an axis, after the earlier ones of the choice. They may lie in the scratch arena. */
bool cell_walk_values(struct cell_walk *walk, size_t axis, struct value *list);
/* Sets the choice's value on an axis, but not its id if the axis depends on others. */
void cell_walk_choose(struct cell_walk *walk, size_t axis, struct value list, uint32_t position);
/* Whether a target's conditions hold that can be decided once `level` axes are chosen, and not before. Those that name
 * an axis which the choice lacks do. */
bool cell_walk_allows(struct cell_walk *walk, uint32_t target, size_t level, bool *allows);
/* Whether any of a target's conditions names one of these axes. */
bool cell_walk_is_thinned(const struct cell_walk *walk, uint32_t target, axis_set axes);
