/* A job's `checkout`: put in its folder before the command, and told apart from what the command made after it. */
#pragma once

#include "base/map.h"
#include "worker/spec.h"

/* The tree as it was checked out. */
struct job_tree {
    struct map paths; /* absolute */
    VEC(struct file_stat) stats;
    struct strings spoiled; /* files of the working tree that were not as they had been hashed; absolute */
};

/* Fills `dir`/tree, and returns once a write to any of its files would change that file's stat. The result lives as
 * long as the arena. NULL on failure, which is an ERROR_INPUT if the revision cannot be had, or lacks the command's
 * folder. */
const struct job_tree *job_tree_fill(const struct spec *spec, const char *dir, struct arena *arena,
                                     struct error *error);
/* Whether a path is that of a file of the tree that has not been written since. `tree` may be NULL. */
bool job_tree_holds(const struct job_tree *tree, const char *path);
