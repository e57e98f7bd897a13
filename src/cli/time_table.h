/* What `xbench time` prints, once all of its jobs have passed. */
#pragma once

#include "cli/sweep.h"
#include "cli/time_recipe.h"

bool time_table_print(const struct sweep *sweep, const struct time_request *request, const struct results *results,
                      struct error *error);
