/* An expression over the results of a cell: what a search or a `best` ranks by, or what a repetition measures. Its
 * names are those of the table `cells`, and TARGET.VALUE. */
#pragma once

#include "recipe/recipe.h"

/* A name in a goal that only results can give. */
struct goal_name {
    struct name_use use;
    uint32_t target;  /* NO_ID for the cell as a whole */
    const char *what; /* an extracted value, or a built-in column such as "seconds" */
};

struct goal {
    const struct expr *expr; /* NULL for a sample */
    const char *text;
    struct values
        terms; /* the formulas of its `let`s and the values of its parameters, which make it another goal too */
    struct position at;
    bool is_max;
    const struct names *scope_names;
    VEC(struct goal_name) names;

    axis_set axes;      /* of the cells that it judges */
    struct ids leads;   /* the targets of which such a cell has one, at least */
    struct ids targets; /* those, and all that give it values */
    struct ids others;  /* the other targets in such a cell, whose failure is the cell's */
};

/* Where a goal stands, which says whose results it can have. */
enum goal_place { GOAL_OF_SEARCH, GOAL_OF_BEST, GOAL_OF_REPEAT };

/* `node` is the expression, or NULL. `owner` is the target that has the key, or NO_ID. The goal's cells must have the
 * `wanted` axes. Call it once the targets know whether they are late or optional. */
bool goal_compile(const struct recipe *recipe, const struct node *node, enum goal_place place, uint32_t owner,
                  axis_set wanted, struct goal *goal, struct error *error);

/* NULL if the name is none of those that results give. */
const struct goal_name *goal_find_name(const struct goal *goal, const struct name_use *use);
/* A warning if the goal adds up the times of several targets, such as a build and its measurement; else NULL. */
const char *goal_warning(const struct recipe *recipe, const struct goal *goal, struct arena *arena);
