/* SQLite computes with text as the number that it starts with, or 0, and holds any text greater than any number. Either
 * turns a stray cell into a wrong result. It has no hook for its operators, so a query runs with a call around each of
 * their operands. The call gives its argument back, or stops the query. Rows that a WHERE or a CASE has left out before
 * never reach it. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

/* Makes a statement with the parameters and rows of `sql`, which must be valid, but not its columns' names or origins.
 * Unless the query names a collation, it orders text by SQL_BY_SIZE. When a guard fails a step, it fills *error and
 * sets *stopped. The arena must outlive the statement. */
bool sql_guard_prepare(struct arena *arena, sqlite3 *database, const char *sql, sqlite3_stmt **statement, bool *stopped,
                       struct error *error);
