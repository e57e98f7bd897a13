/* Checks every name in a compiled recipe, and finds what each target needs. */
#pragma once

#include "base/order.h"
#include "recipe/compiled.h"

/* Is called once before the parameters have values, to find mistakes, and again afterwards, since a setting can replace
 * a default that names a target or an axis. The top-level names must be measured. */
bool link_recipe(struct recipe *recipe, struct error *error);

/* Appends the resources that a value of `uses` names, with their amounts. An amount of 0 or null is left out. */
bool link_read_uses(const struct recipe *recipe, const struct formula *formula, struct value value, struct arena *arena,
                    struct ids *resources, struct ids *amounts, struct error *error);

/* For order_nodes: a node for each target, with an edge to each that it needs. */
struct order_node *link_target_nodes(const struct recipe *recipe);
/* `marked` has a place for each target. Marks all that the marked ones need, directly or not. */
void link_mark_needs(const struct recipe *recipe, bool *marked);
