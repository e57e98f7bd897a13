/* Repositories, and what their revisions stand for. Each is asked about once, so that a branch that moves during a run
 * means one commit throughout. Expressions ask too, from anywhere, so the answers belong to the process: they last
 * until git_forget. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* The revision that stands for the working tree as it is. */
#define GIT_WORKING_TREE "."

enum { GIT_SHORT_ID = 12 };

/* Paths are absolute. */
struct git_repository {
    const char *folder; /* that it was found from */
    const char *top;    /* of the working tree; NULL if it is bare */
    const char *prefix; /* from the top to `folder`; "" if they are the same */
    const char *git_dir, *common_dir;
    bool shallow;
};

struct git_revision {
    const char *id; /* GIT_SHORT_ID digits */
    const char *object, *tree;
    const char *subject, *date; /* NULL if it is a tree, and no commit */
};

/* These return NULL for an ERROR_INPUT that has the remedy as its hint. */
const struct git_repository *git_find_repository(const char *folder, struct error *error);
const struct git_revision *git_resolve(const struct git_repository *repository, const char *name, struct error *error);
/* The short ids from `first` to `last` along first parents, oldest first. With `paths`, of those after `first` only the
 * ones that touch them. */
const struct strings *git_list_commits(const struct git_repository *repository, const char *first, const char *last,
                                       const struct strings *paths, struct error *error);
/* The short ids of these commits and of all before them along first parents, each after those that it comes from. */
bool git_list_ancestry(const struct git_repository *repository, const struct strings *commits, struct strings *ids,
                       struct error *error);

void git_forget(void);
