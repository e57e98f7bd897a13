/* The files behind a folder or glob, found and hashed once for all the jobs that name it. */
#pragma once

#include "files/files.h"

struct input_set {
    const char *pattern;
    struct strings ignore;
    struct ids files;
    struct hash sum;
    bool matched;
    uint32_t epoch;
    /* The last explanation of a change, and the sum that it was from. */
    struct hash explained;
    struct strings changes;
};

/* A record lists the files of a set up to this size. */
enum { INPUT_SET_SMALL = 100 };

/* It lives as long as the arena. */
struct input_sets *input_sets_new(struct arena *arena, struct files *files);

/* The set as it is now. Returns NULL if a folder or file cannot be read. */
struct input_set *input_sets_get(struct input_sets *sets, const char *pattern, const struct strings *ignore,
                                 struct error *error);
/* Whether any set is not as it was when it was first asked for. */
bool input_sets_changed(struct input_sets *sets);

size_t input_sets_count(const struct input_sets *sets);
const struct input_set *input_sets_at(const struct input_sets *sets, size_t index);
