/* The `units` of `rows`. */
#pragma once

#include "extract/rules.h"

/* Converts the columns that the source names, in place. `power` also names a column `power [W]`, which it renames. A
 * bare number is in the unit that ends its column's name or stands in `units_row`, if there is one. */
bool column_units_convert(struct arena *arena, const struct row_source *source, const struct strings *units_row,
                          struct table *table, struct error *error);
