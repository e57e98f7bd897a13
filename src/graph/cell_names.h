/* Evaluates what a choice of axes decides: the values of a later axis, a `where`, and the cell's name. Sees that each
 * name is one safe path component that nothing else in the output folder has. */
#pragma once

#include "graph/graph.h"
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

/* Adds to an error's message the cell that it arose in. Returns false. */
bool choice_blame(const struct recipe *recipe, const struct choice *choice, struct error *error);

/* The template that names a target's cells; NULL for the default. */
const struct formula *cell_name_template(const struct recipe *recipe, const struct target *target);

/* Replaces the content of `name` by the name of the scope's cell. */
bool cell_name_make(struct cell_scope *scope, const struct formula *template, struct arena *scratch, struct buf *name,
                    struct error *error);

/* Refuses two cells with one name, and a cell that is named like a report's file or a job of the nameless cell. */
bool cell_names_check(const struct graph *graph, struct error *error);

/* Appends bytes that are the same for two values just if they are spelled alike: 3.1 is not 3.10. Names of cells are
 * hashed from them, so they must not change. */
void axis_value_spell(struct buf *out, struct value value);
