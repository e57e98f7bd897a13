/* Values into and out of SQLite. */
#pragma once

#include "base/value.h"

#include <sqlite3.h>

/* What SQL sees: null for NaN, an integer for a boolean, and JSON text, in the arena, for a list or mapping. */
struct value sql_value_lower(struct arena *arena, struct value value);
/* Text points into SQLite's memory, and a blob is text too. */
struct value sql_value_read(sqlite3_value *value);
/* These take a lowered value, and do not copy its text. */
void sql_value_return(sqlite3_context *context, struct value value);
int sql_value_bind(sqlite3_stmt *statement, int index, struct value value);
/* The same for lowered values that SQL may take as equal. */
uint64_t sql_value_hash(struct value value);
