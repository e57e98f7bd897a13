/* What a plan's decisions rest on outside the output folder, and how each thing was when the plan last looked. */
#pragma once

#include "files/trees.h"
#include "plan/plan.h"

/* Paths and patterns are absolute, and last only for the call. */
struct watched_visitor {
    void *context;
    /* Also one that was absent, and a folder in whose listing words were looked for. `is_output`: a job declares it. */
    void (*file)(void *context, const char *path, const struct file *file, bool is_output);
    /* A folder or glob of `inputs`, with the files that it stood for. Those are visited one by one too. */
    void (*set)(void *context, const char *pattern, const struct strings *ignore, const struct strings *paths);
    /* A working tree, whose files are visited too. */
    void (*tree)(void *context, const struct tree *tree);
};

void plan_each_watched(const struct plan *plan, const struct watched_visitor *visitor);
/* After a run: whether every selected job has a current result, or was skipped. */
bool plan_is_complete(const struct plan *plan);
