/* Axes: their keys, their cases, and the values that the command line gives them. */
#pragma once

#include "recipe/compiled.h"

bool axis_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error);
/* Sets the `values` and `picked` of an axis that was given or has cases. */
bool axis_settle(const struct recipe *recipe, struct setting_keys *keys, struct error *error);
/* The earlier axes that an axis's values are computed from. */
axis_set axis_parents(const struct axis *axis);
