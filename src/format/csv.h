/* Reads separated text in one pass, holding only the columns that are asked for. */
#pragma once

#include "format/read_table.h"
#include "format/text_input.h"

/* Reads as far as the header, and gives the columns. The input must outlive the result. Returns NULL on failure. */
struct csv *csv_open(struct arena *arena, struct text_input *input, const struct table_options *options,
                     char usual_separator, struct strings *columns, struct error *error);
/* Reads the rest. `keep` has a flag for each column, and the table already has the columns whose flag is set. */
bool csv_read_rows(struct csv *csv, const bool *keep, struct table *table, struct error *error);
/* The character that a `separator` option names, or 0 if it is not valid. */
char csv_separator_named(const char *option);
