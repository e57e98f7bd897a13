/* Compiles nodes: lists, mappings and the two forms. These return NULL on failure. */
#pragma once

#include "expr/tree.h"

typedef const struct expr *compile_function(struct arena *arena, const struct node *node, struct error *error);

extern const struct key_doc compile_if_keys[], compile_for_keys[];

bool compile_is_if_form(const struct node *node);
/* `compile` is for the branches. */
const struct expr *compile_if_form(struct arena *arena, const struct node *node, compile_function *compile,
                                   struct error *error);
/* Appends each item of a list, or each value of a mapping, as expr_compile gives it. */
bool compile_parts(struct arena *arena, const struct node *node, struct exprs *parts, struct error *error);
