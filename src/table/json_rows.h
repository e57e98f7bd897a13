/* Reads a table from JSON: a list of mappings, or a mapping on each line. */
#pragma once

#include "format/text_input.h"
#include "table/table.h"

/* Whether the text starts as such a file does. */
bool json_rows_likely(const char *text);
/* `path` leads to the list, and may be NULL. `lines` says that the file's name promises JSON lines. */
bool json_rows_read(struct arena *arena, struct input *input, const char *path, bool lines, struct table *table,
                    struct error *error);
