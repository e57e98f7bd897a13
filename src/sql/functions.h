/* The functions that xbench adds to SQLite, and a sum, total and avg that refuse text instead of counting it as 0. */
#pragma once

#include <sqlite3.h>

void sql_functions_add(sqlite3 *database);
