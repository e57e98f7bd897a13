/* The files behind a folder or glob, found and hashed once for all the jobs that name it.
 *
 * A look at a large set can take longer than many jobs. So such a set stays as it was last seen until another look is
 * due, and one look then says of all the jobs that have ended meanwhile whether a file was written under them. */
#pragma once

#include "files/files.h"

struct input_set {
    const char *pattern;
    struct strings ignore;
    struct ids files;
    struct hash sum;
    bool matched, large;
    uint32_t epoch;
    struct file_stat stat; /* of all its files: the sum of their bodies, and the latest change */
    uint32_t last_written; /* the file that changed last, of those that have one name; or NO_ID */
    int64_t written;       /* when */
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
/* When the next look at the large sets is due, on the steady clock; infinite if there is none. */
double input_sets_due(const struct input_sets *sets);
/* Takes that look now. A failure shows when the set is asked for. */
void input_sets_look(struct input_sets *sets);
/* Whether any set is not as it was when it was first asked for. */
bool input_sets_changed(struct input_sets *sets);

size_t input_sets_count(const struct input_sets *sets);
const struct input_set *input_sets_at(const struct input_sets *sets, size_t index);
