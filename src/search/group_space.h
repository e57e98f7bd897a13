/* The points of one group of a search as a space, and as the values that they stand for. */
#pragma once

#include "graph/points.h"
#include "search/space.h"

struct group_space {
    struct space space;
    struct graph *graph;
    uint32_t group;
    struct value lists[SPACE_MOST_AXES + 1]; /* of the last point that the space was asked about */
    bool failed;                             /* then the space is empty, and `error` says why */
    struct error *error;
};

void group_space_init(struct group_space *space, struct graph *graph, uint32_t group, struct error *error);

/* A digest of an axis's name and a value of it, which stays the same when the project moves. */
uint64_t group_space_digest(const struct recipe *recipe, uint32_t axis, struct value value);
/* Sets `digests` to those of a point that is in the space. */
void group_space_describe(struct group_space *space, const uint32_t *point, uint64_t *digests);
/* Finds the point whose value on each axis has one of the digests. `point` comes with a guess, which saves a search
 * through a long axis. */
bool group_space_find(struct group_space *space, const uint64_t *digests, uint32_t *point);
/* Finds the point that has a mapping's values. If there is none, sets *missing to an axis that lacks its value; or to
 * NO_ID, if a condition rules the point out. */
bool group_space_find_values(struct group_space *space, struct value values, uint32_t *point, uint32_t *missing);
