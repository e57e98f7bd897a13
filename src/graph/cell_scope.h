/* What names mean while cells are being chosen: for the values of an axis, a `where`, and a cell's name. */
#pragma once

#include "recipe/resolve.h"

/* The axes chosen so far. */
struct choice {
    axis_set axes;
    struct value values[RECIPE_MOST_AXES];
    uint32_t ids[RECIPE_MOST_AXES]; /* as struct cell has them */
};

struct cell_scope {
    struct scope scope;
    const struct choice *choice;
    struct resolver resolver, lasting;
};

/* Names that use no axis are evaluated once, into `arena`. */
struct cell_scope *cell_scope_new(struct arena *arena, const struct recipe *recipe, const struct names *names,
                                  const struct choice *choice);
/* Evaluates for the choice as it is now. The result may point into the scratch arena. */
bool cell_scope_eval(struct cell_scope *scope, const struct formula *formula, struct arena *scratch, struct value *out,
                     struct error *error);

/* Appends "batch=1, family=flash". */
void choice_describe(const struct recipe *recipe, const struct choice *choice, struct buf *out);
/* Adds to an error's message the cell that it arose in. Returns false. */
bool choice_blame(const struct recipe *recipe, const struct choice *choice, struct error *error);
