/* The part of a graph that a search chooses. Each combination of the axes that are not searched is a group, and a point
 * of a group is a position in the values of each searched axis. Such a graph starts without any point. */
#pragma once

#include "graph/graph.h"

struct point {
    uint32_t group;            /* in graph.search_groups */
    const uint32_t *positions; /* for each searched axis, in the recipe's order */
};

/* The values of the nth searched axis after the point's positions on the earlier ones: none if `where` rules those out.
 * For the axis after the last, one null or none. It must have been called for each earlier axis, with those positions,
 * and the values last until it is called for this or an earlier axis again. */
bool graph_searched_values(struct graph *graph, struct point point, size_t nth, struct value *list,
                           struct error *error);
/* Whether a condition can rule out some points of a group, and leave others. */
bool graph_search_is_thinned(const struct graph *graph);

/* Appends the cells and jobs that these points need and the graph lacks, and sets each of `cells` to the cell that the
 * search's goal judges. Jobs and cells keep their ids; groups of jobs do not. After a failure the graph is as before.
 */
bool graph_add_points(struct graph *graph, const struct point *points, size_t count, uint32_t *cells,
                      struct error *error);
