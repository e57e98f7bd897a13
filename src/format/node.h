/* A document whose parts know where they were written, and checks of its shape that report those places. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/value.h"

struct node_entry {
    const char *name;
    struct position at; /* of the key */
    const struct node *node;
};

/* Nodes are never changed, so one may be shared by several parents. */
struct node {
    /* A scalar's value. For a list or mapping only `kind` and `len` are set, and the parts are below. */
    struct value value;
    const struct node *const *items;
    const struct node_entry *entries;
    struct position at;
    /* These may be NULL. */
    const char *written;    /* where a scalar starts in its source, with its quote or its | or > */
    const struct map *keys; /* numbers the entries of a large mapping */
};

/* One key that a mapping may have. A table of them ends with a NULL name. */
struct key_doc {
    const char *name;
    const char *help; /* one short line */
};

/* NULL if `map` is NULL or no mapping, if it lacks the key, or if the key's value is null. */
const struct node *node_get(const struct node *map, const char *name);
/* NULL if there is no such key; a null value is returned like any other. */
const struct node_entry *node_entry(const struct node *map, const char *name);

/* Takes any node as a list: NULL and null are empty, and what is no list is its own only item. */
size_t node_item_count(const struct node *node);
const struct node *node_item(const struct node *node, size_t index);

/* The place of a byte of a text scalar in its source, or the nearest place known. */
struct position node_position_in(const struct node *scalar, size_t offset);

/* In these, `what` names the node in messages: "a target", "'timeout'". */
bool node_expect(const struct node *node, enum value_kind kind, const char *what, struct error *error);
/* Refuses anything but a mapping, and a key that the table lacks, with the nearest valid one. */
bool node_check_keys(const struct node *node, const struct key_doc *keys, const char *what, struct error *error);
/* These read a key of a mapping, and leave *out as it is where node_get gives NULL. */
bool node_get_bool(const struct node *map, const char *name, bool *out, struct error *error);
bool node_get_int(const struct node *map, const char *name, int64_t least, int64_t most, int64_t *out,
                  struct error *error);
/* Any scalar will do, as it was spelled. */
bool node_get_text(const struct node *map, const char *name, const char **out, struct error *error);

/* NULL gives null. Both share text with their argument. */
struct value node_to_value(struct arena *arena, const struct node *node);
/* Every part gets the position `at`, which may have no source. */
const struct node *node_from_value(struct arena *arena, struct value value, struct position at);
