/* Rows of values under named columns, in memory. */
#pragma once

#include "base/value.h"

struct table {
    struct strings columns;
    const struct value **rows; /* each has a value for every column */
    size_t row_count, row_cap;
};

/* Appends a row of nulls for the caller to fill. Add the columns first. */
struct value *table_add_row(struct arena *arena, struct table *table);
/* The column's number, or NO_ID. */
uint32_t table_column(const struct table *table, const char *name);
/* The names, where each that repeats an earlier one, ignoring case as SQL does, has got _2, _3 ... after it. */
struct strings table_distinct_names(struct arena *arena, const struct strings *names);

struct value table_row_mapping(struct arena *arena, const struct table *table, size_t row);
/* A list with a mapping for each row. */
struct value table_to_mappings(struct arena *arena, const struct table *table);
/* The columns are the mappings' names in order of first appearance. False if `list` is no list of mappings. */
bool table_from_mappings(struct arena *arena, struct value list, struct table *table);
