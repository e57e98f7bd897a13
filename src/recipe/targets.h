/* Compiles the keys of targets and of resources. What their names mean is checked later, by link.h. */
#pragma once

#include "recipe/compiled.h"

/* After the axes. `defaults` and `failures` are the top level's, and may be NULL. */
bool target_compile(struct recipe *recipe, const struct node_entry *entry, const struct node *defaults,
                    const struct node *failures, struct error *error);
bool resource_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error);
