/* The points that a search can choose from, seen as nested lists: a point is a position in each axis's list. The space
 * is never enumerated unless nearly all of it is ruled out or taken. */
#pragma once

#include "base/map.h"

enum { SPACE_MOST_AXES = 64 };

/* Put it first in a larger struct. */
struct space {
    size_t axes;
    uint64_t unordered; /* a bit for each axis whose order means nothing, such as one of names */
    /* How many values this axis has after the point's positions on the earlier axes, or 0 if those are ruled out. For
     * the axis after the last, 1 or 0. It has been called for each earlier axis, with those same positions. */
    uint32_t (*count)(struct space *space, const uint32_t *point, size_t axis);
    /* After all the counts of a point: its value on this axis if that is a whole number, or else 1. */
    int64_t (*whole)(struct space *space, const uint32_t *point, size_t axis);
};

/* Whether the point is in the space. If so, `counts` has the length of each of its lists. */
bool space_holds(struct space *space, const uint32_t *point, uint32_t *counts);

/* Distinct points, in the order of their arrival. Zeroed but for the arena, it is empty. */
struct point_set {
    struct arena *arena;
    struct map map;
};

/* Copies the point, and returns whether it was new. */
bool point_set_add(struct point_set *set, const struct space *space, const uint32_t *point);

static inline const uint32_t *point_set_at(const struct point_set *set, size_t number)
{
    return (const void *)set->map.keys.items[number].data;
}

/* The next of a sequence of random numbers below `bound`, which the first state alone determines. */
uint32_t space_random(uint64_t *state, uint32_t bound);

enum space_draw {
    SPACE_DRAWN,
    SPACE_USED_UP, /* the set has every point */
    SPACE_TOO_SPARSE,
};

/* Adds a random point that the set lacks, if one of so many guesses is one. */
bool space_guess(struct space *space, uint64_t *random, size_t guesses, struct point_set *set);
/* As space_guess, but goes on to look through the space, for up to about a second. */
enum space_draw space_draw(struct space *space, uint64_t *random, struct point_set *set);
