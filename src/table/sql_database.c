#include "table/sql_database.h"

#include "base/text.h"

enum { MOST_TEXT_BYTES = 128 << 20 };

sqlite3 *sql_database_open(void)
{
    sqlite3 *database;
    if (sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        out_of_memory();
    const char *kept_modules[] = {"json_each", "json_tree", NULL};
    sqlite3_drop_modules(database, kept_modules);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    /* Else binding a parameter may prepare the statement again, after its columns were chosen. */
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, MOST_TEXT_BYTES);
    return database;
}

bool sql_database_fail(sqlite3 *database, struct error *error)
{
    const char *message = sqlite3_errmsg(database);
    error_set(error, "SQL: %s", message);
    if (strstr(message, "syntax error"))
        error_hint(error, "a name needs double quotes if it is a keyword, as \"case\" and \"group\" are, or holds a "
                          "space or a hyphen");
    else if (text_starts(message, "unrecognized token") || text_starts(message, "incomplete input"))
        error_hint(error, "check that each quote and bracket is closed");
    else if (text_starts(message, "no such function"))
        error_hint(error, "xbench adds capture, median, percentile, stddev, mad, geomean, ci_low and ci_high");
    return false;
}
