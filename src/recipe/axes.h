/* Axes: their keys, their cases, and the values that the command line gives them. */
#pragma once

#include "recipe/compiled.h"

bool axis_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error);
/* Sets the `values` and `picked` of an axis that was given or has cases. */
bool axis_settle(const struct recipe *recipe, struct setting_keys *keys, struct error *error);
/* Once every formula is scrutinized: refuses a field that nothing uses and that looks like a slip for one which its
 * case lacks, since that one would silently be null or have its default. */
bool axis_check_fields(const struct recipe *recipe, const struct axis *axis, struct error *error);
/* The earlier axes that an axis's values are computed from. */
axis_set axis_parents(const struct axis *axis);
