#include "sql/sql.h"

#include "table/sql_database.h"

/* Ignoring a SELECT makes SQLite parse it without looking for its tables. */
static int parse_only(void *saw_select, int action, const char *a, const char *b, const char *c, const char *d)
{
    (void)a, (void)b, (void)c, (void)d;
    *(bool *)saw_select |= action == SQLITE_SELECT;
    return action == SQLITE_SELECT ? SQLITE_IGNORE : SQLITE_DENY;
}

static bool is_syntax_error(const char *message)
{
    return strstr(message, "syntax error") || strstr(message, "unrecognized token") ||
           strstr(message, "incomplete input");
}

static bool refuse_writing(struct error *error)
{
    return FAIL(error, "SQL can only read here: write one SELECT");
}

static bool check_rest(sqlite3 *database, const char *rest, struct error *error)
{
    sqlite3_stmt *second = NULL;
    bool ok = sqlite3_prepare_v2(database, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    return ok || FAIL(error, "SQL must be one statement, but more follows the semicolon");
}

static bool list_parameters(struct arena *arena, sqlite3_stmt *statement, struct strings *parameters,
                            struct error *error)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        if (!name || *name != ':') {
            error_set(error, "SQL cannot take the parameter %s", name ? name : "?");
            error_hint(error, "SQL is not a template: write :name for the value of a name");
            return false;
        }
        if (parameters && !strings_contain(parameters, name + 1))
            VEC_ADD(arena, parameters, arena_strdup(arena, name + 1));
    }
    return true;
}

bool sql_check(struct arena *arena, const char *sql, struct strings *parameters, struct error *error)
{
    sqlite3 *database = sql_database_open();
    bool saw_select = false, ok;
    sqlite3_set_authorizer(database, parse_only, &saw_select);
    sqlite3_stmt *statement = NULL;
    const char *rest;
    if (sqlite3_prepare_v2(database, sql, -1, &statement, &rest) != SQLITE_OK) {
        const char *message = sqlite3_errmsg(database);
        bool writes =
            sqlite3_errcode(database) == SQLITE_AUTH || strstr(message, "no such ") || strstr(message, "may not be");
        ok = writes && !is_syntax_error(message) ? refuse_writing(error) : sql_database_fail(database, error);
        if (strstr(sql, "${"))
            error_hint(error, "SQL is not a template: write :name for the value of a name");
    } else if (!statement) {
        ok = FAIL(error, "the SQL is empty");
    } else if (!saw_select || !sqlite3_stmt_readonly(statement) || sqlite3_stmt_isexplain(statement)) {
        ok = refuse_writing(error);
    } else {
        ok = check_rest(database, rest, error) && list_parameters(arena, statement, parameters, error);
    }
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return ok;
}
