/* What parameters and axes have in common: their options, their bounds, and their values on the command line. */
#pragma once

#include "recipe/compiled.h"

/* Compiles the keys that both have, of which the short form has none, and adds the recipe's setting. */
struct setting_keys *setting_compile(struct recipe *recipe, const struct node_entry *entry, bool is_axis,
                                     struct error *error);
/* How a default is shown by --help. */
const char *setting_show(struct arena *arena, const struct node *node);

/* The words from the command line as a list: split at commas, with ranges filled in, and typed unless `as_text`. */
bool setting_given_list(const struct setting_keys *keys, bool as_text, struct arena *arena, struct value *list,
                        struct error *error);

/* Evaluates min, max and choices, once the parameters have values. */
bool setting_evaluate_bounds(const struct recipe *recipe, struct setting_keys *keys, struct error *error);
/* Refuses a value, or an item of a list, that is out of bounds. */
bool setting_check_bounds(const struct setting_keys *keys, struct value value, struct error *error);
/* Where a wrong value is reported: at its formula, or nowhere if it came from the command line. */
struct position setting_position(const struct setting_keys *keys);
