/* Puts targets after those that they need. */
#pragma once

#include "recipe/compiled.h"

/* Sets target_order, and refuses a cycle. Each target's needs are sorted by name, so that keys made from them do not
 * depend on the order in which a recipe happens to name them. */
bool order_targets(struct recipe *recipe, struct error *error);
