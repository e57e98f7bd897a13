/* Puts things after those that they depend on, or finds a cycle among them. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct order_edge {
    uint32_t to; /* the node that must come first */
    struct position at;
};

struct order_node {
    const char *name;
    VEC(struct order_edge) edges;
};

struct cycle {
    const char *first, *last; /* the edge at `at` leads from the last back to the first */
    const char *path;         /* "a -> b -> a" */
    struct position at;
};

/* Appends each node's number after those that its edges lead to, and otherwise in the given order. Returns false for a
 * cycle, and describes the first that it meets. */
bool order_nodes(struct arena *arena, const struct order_node *nodes, size_t count, struct ids *order,
                 struct cycle *cycle);
