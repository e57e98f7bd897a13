/* A job's `env`. Where it extends a variable whose name ends in PATH, the inherited part is told apart from the rest.
 */
#pragma once

#include "graph/lens.h"

/* A mapping to text or null, with the defaults' variables first. `substitute` may be NULL. With `for_key`, an inherited
 * part stands for itself, and is not read. */
bool variables_expand(struct job_scope *scope, lens_substitute *substitute, bool for_key, struct arena *arena,
                      struct value *env, struct error *error);

bool variable_check_name(const struct formula *formula, const char *name, struct error *error);
