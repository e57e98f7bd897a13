/* An empty SQLite database in memory, set up to be strict. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

sqlite3 *sql_database_open(void);
/* Fills the error from SQLite's last one, with the usual remedy. Returns false. */
bool sql_database_fail(sqlite3 *database, struct error *error);
