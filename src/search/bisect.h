/* Which place of a list to try next, to find where its values pass an edge. Pure functions. */
#pragma once

#include "base/vec.h"

/* A place that has been tried. The value is NaN if it says nothing. */
struct probe {
    uint32_t place;
    double value;
};

/* The first place past the edge is one from `low` to `high`, where the list's length stands for none. */
struct bisection {
    uint32_t low, high;
    uint32_t next[2];
    size_t next_count;           /* 0 once nothing is likely to narrow it */
    const struct probe *ends[2]; /* of a step, once they are known */
};

/* A value is 1 past the edge, and 0 before it. The probes count in their order: one that lies outside what the earlier
 * ones left open is passed over. */
struct bisection bisect_edge(uint32_t length, const struct probe *probes, size_t count);
/* A value is past the edge if it is nearer to the last place's than to the first's; infinity always is. An end that
 * says nothing gives way to its neighbour. Without two ends that differ, there is no place past the edge. */
struct bisection bisect_step(uint32_t length, const struct probe *probes, size_t count);
