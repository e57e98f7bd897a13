/* The functions that xbench adds to SQLite, and a sum, total and avg that refuse text instead of counting it as 0. */
#pragma once

#include <sqlite3.h>

/* A collation in which 71 W is below 250 W. */
#define SQL_BY_SIZE "xbench_size"

void sql_functions_add(sqlite3 *database);
