/* What a run's results came from: the recipe's files, its parameters, and the jobs' inputs and stamps. */
#pragma once

#include "history/file.h"
#include "plan/outcome.h"

/* These numbers are stored. */
enum source_kind { SOURCE_RECIPE, SOURCE_PARAMETER, SOURCE_INPUT };

struct source_change {
    enum source_kind kind;
    const char *name;
    bool was_there, is_there;
    struct value before, after; /* of a parameter; else hashes, as text that is not for people */
};

struct source_changes {
    VEC_FIELDS(struct source_change);
};

/* A hash for each of the recipe's files as it is now; zero for one that cannot be read. */
const struct hash *history_hash_recipe(struct arena *arena, const struct recipe *recipe);

/* Sets the run's stream. */
bool history_write_sources(struct history *history, const struct plan *plan, const struct hash *recipe_hashes,
                           struct history_run *run, struct error *error);

/* What these give lives in the history's arena. The parameters are a mapping. */
bool history_read_parameters(struct history *history, const struct history_run *run, struct value *parameters,
                             struct error *error);
/* Sorted by kind and name. It takes time for what differs, and hardly any for the rest. */
bool history_compare_sources(struct history *history, const struct history_run *before, const struct history_run *after,
                             struct source_changes *changes, struct error *error);
