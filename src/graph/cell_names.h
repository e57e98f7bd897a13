/* Names cells, and sees that each name is one safe path component that nothing else in the output folder has. */
#pragma once

#include "graph/cell_scope.h"
#include "graph/graph.h"

/* The template that names a target's cells; NULL for the default. */
const struct formula *cell_name_template(const struct recipe *recipe, const struct target *target);

/* Replaces the content of `name` by the name of the scope's cell. */
bool cell_name_make(struct cell_scope *scope, const struct formula *template, struct arena *scratch, struct buf *name,
                    struct error *error);

/* Refuses two cells with one name, and a cell that is named like a report's file or a job of the nameless cell. */
bool cell_names_check(const struct graph *graph, struct error *error);
