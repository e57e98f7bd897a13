/* What a checkout would hold: the files of a revision, or of the working tree as it is now. Each is found once for all
 * the jobs that name it. */
#pragma once

#include "files/input_sets.h"
#include "git/revisions.h"

/* The folder, in a job's, that a checkout goes to. */
#define JOB_TREE "tree"

/* These numbers are hashed. */
enum tree_file_kind { TREE_REGULAR = 1, TREE_EXECUTABLE, TREE_LINK };

struct tree_file {
    const char *name; /* from the top of the tree */
    uint32_t kind;
    struct hash hash; /* of its content, or of a link's text */
};

struct tree_files {
    VEC_FIELDS(struct tree_file);
};

struct tree {
    const struct git_repository *repository;
    const char *name;                    /* as the recipe gives it */
    const struct git_revision *revision; /* NULL for the working tree */
    /* `sum` stands for the content. Only the working tree has the rest of the set, and `files`, both in one order. */
    struct input_set set;
    struct tree_files files;
    uint64_t listed; /* git_files_digest of what git listed */
};

/* It lives as long as the arena. */
struct trees *trees_new(struct arena *arena, struct files *files);

/* `folder` is in the repository. `ignore` is for the working tree, whose files are good until the table's looks expire.
 * Returns NULL on failure. */
struct tree *trees_get(struct trees *trees, const char *folder, const char *name, const struct strings *ignore,
                       struct error *error);
/* Whether a working tree is not as it was when it was first asked for. */
bool trees_changed(struct trees *trees);
/* In turn, then NULL. */
const struct tree *trees_at(const struct trees *trees, size_t index);

/* Which commit the name stands for, as in "main is 4f1c2a9b07de (Sort in place)". Another repository than that of
 * `root` is named. */
const char *tree_describe(const struct tree *tree, const char *root, struct arena *arena);
