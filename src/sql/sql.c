#include "sql/sql.h"

#include "base/clock.h"
#include "base/text.h"
#include "sql/functions.h"
#include "sql/guard.h"
#include "sql/restore.h"
#include "sql/value.h"

#include <strings.h>

enum { MOST_TEXT_BYTES = 128 << 20 };

/* Only recursion can go on for ever, so only a recursive query has these limits. A step is one of SQLite's. */
enum {
    STEPS_A_TICK = 1000,
    RECURSION_TICKS = 50 * 1000, /* and one more for each row of its tables */
    RECURSION_SECONDS = 60,
    RECURSION_TEXT_BYTES = 256 << 20,
};

struct query {
    const char *sql;
    struct arena scratch;
    struct error *error;
    struct sql_table *tables;
    size_t table_count;
    sqlite3 *database;
    sqlite3_stmt *written;   /* as the user wrote it, which tells the columns' names and origins */
    sqlite3_stmt *statement; /* the one that runs, with guards */
    bool recursive, guard_stopped;
    size_t ticks_left, text_bytes;
    double deadline;
};

static sqlite3 *open_database(void)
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

/* Fills the error from SQLite's last one, with the usual remedy. */
static bool fail_in_database(sqlite3 *database, struct error *error)
{
    const char *message = sqlite3_errmsg(database);
    error_set(error, "SQL: %s", message);
    if (strstr(message, "syntax error"))
        error_hint(error, "a name needs double quotes if it is a keyword, as \"case\" and \"group\" are, or holds a "
                          "space or a hyphen");
    else if (text_starts(message, "unrecognized token") || text_starts(message, "incomplete input"))
        error_hint(error, "check that each quote and bracket is closed");
    else if (text_starts(message, "no such function"))
        error_hint(error, "xbench adds capture, convert, median, percentile, stddev, mad, geomean, ci_low and ci_high");
    return false;
}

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
    sqlite3 *database = open_database();
    bool saw_select = false, ok;
    sqlite3_set_authorizer(database, parse_only, &saw_select);
    sqlite3_stmt *statement = NULL;
    const char *rest;
    if (sqlite3_prepare_v2(database, sql, -1, &statement, &rest) != SQLITE_OK) {
        const char *message = sqlite3_errmsg(database);
        bool writes =
            sqlite3_errcode(database) == SQLITE_AUTH || strstr(message, "no such ") || strstr(message, "may not be");
        ok = writes && !is_syntax_error(message) ? refuse_writing(error) : fail_in_database(database, error);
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

/* Counts words in strings and comments too, so ask only where too many does no harm. */
static size_t count_word(const char *sql, const char *word)
{
    size_t count = 0, len = strlen(word);
    for (const char *at = sql; (at = strcasestr(at, word)); at += len)
        count += (at == sql || !text_is_name_character(at[-1])) && !text_is_name_character(at[len]);
    return count;
}

static struct sql_table *find_table(const struct query *query, const char *name)
{
    for (size_t i = 0; name && i < query->table_count; i++)
        if (query->tables[i].opened && strcasecmp(query->tables[i].source->name, name) == 0)
            return &query->tables[i];
    return NULL;
}

/* sql_check has made sure of a SELECT, but one can still reach a PRAGMA through a table-valued function. */
static int watch(void *object, int action, const char *name, const char *column, const char *schema, const char *view)
{
    (void)schema, (void)view;
    struct query *query = object;
    query->recursive |= action == SQLITE_RECURSIVE;
    struct sql_table *table = action == SQLITE_READ && column ? find_table(query, name) : NULL;
    uint32_t id = table ? sql_table_column(table, column) : NO_ID;
    if (id != NO_ID)
        table->named[id] = true;
    return action == SQLITE_PRAGMA || action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

/* What follows the prefix in SQLite's last message, or NULL. */
static char *message_subject(struct query *query, const char *prefix)
{
    const char *message = sqlite3_errmsg(query->database);
    if (!text_starts(message, prefix))
        return NULL;
    char *subject = arena_strdup(&query->scratch, message + strlen(prefix));
    char *end = strstr(subject, " - ");
    if (end && (strstr(end, "should this be") || strstr(end, "column not present")))
        *end = '\0';
    size_t len = strlen(subject);
    if (len < 2 || subject[0] != '"' || subject[len - 1] != '"')
        return subject;
    subject[len - 1] = '\0';
    return subject + 1;
}

/* The column that the last message misses, without its table; or NULL. */
static const char *missing_column(struct query *query)
{
    const char *name = message_subject(query, "no such column: ");
    if (!name)
        return message_subject(query, "cannot join using column ");
    const char *dot = strchr(name, '.');
    return dot && !strcasestr(query->sql, arena_printf(&query->scratch, "\"%s\"", name)) ? dot + 1 : name;
}

static bool explain(struct query *query)
{
    for (size_t i = 0; i < query->table_count; i++)
        if (query->tables[i].failed)
            return false;
    const char *table = message_subject(query, "no such table: "), *column = missing_column(query);
    fail_in_database(query->database, query->error);
    struct strings valid = {0};
    for (size_t i = 0; i < query->table_count; i++) {
        if (table)
            VEC_ADD(&query->scratch, &valid, query->tables[i].source->name);
        for (size_t j = 0; column && j < query->tables[i].columns.len; j++)
            if (!strings_contain(&valid, query->tables[i].columns.items[j]))
                VEC_ADD(&query->scratch, &valid, query->tables[i].columns.items[j]);
    }
    if (table || column)
        error_suggest(query->error, table ? table : column, valid.items, valid.len);
    if (column && !text_nearest(column, valid.items, valid.len) &&
        strstr(query->sql, arena_printf(&query->scratch, "\"%s\"", column)))
        error_hint(query->error, "text goes in single quotes; %s", query->error->hint);
    return false;
}

/* Gives the missing column to the next open-ended, empty table that lacks it. */
static bool assume_column(struct query *query)
{
    const char *column = missing_column(query);
    for (struct sql_table *table = query->tables; column && table < query->tables + query->table_count; table++)
        if (table->opened && !table->file && table->source->open_ended && !table->rows.row_count &&
            sql_table_column(table, column) == NO_ID) {
            VEC_ADD(&query->scratch, &table->assumed, column);
            return true;
        }
    return false;
}

static bool prepare(struct query *query)
{
    do {
        sqlite3_close(query->database);
        query->database = open_database();
        sql_functions_add(query->database);
        /* Of two names that differ only in case, the one that is registered last wins. */
        for (size_t i = query->table_count; i--;)
            sql_table_register(query->database, &query->tables[i]);
        sqlite3_set_authorizer(query->database, watch, query);
        if (sqlite3_prepare_v2(query->database, query->sql, -1, &query->written, NULL) == SQLITE_OK)
            return true;
    } while (assume_column(query));
    return explain(query);
}

static bool bind(struct query *query, struct value bindings)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(query->statement); i++) {
        const char *name = sqlite3_bind_parameter_name(query->statement, i);
        const struct value *value = value_find(bindings, name + 1);
        if (!value)
            return FAIL(query->error, "SQL: %s has no value", name);
        if (sql_value_bind(query->statement, i, sql_value_lower(&query->scratch, *value)) != SQLITE_OK)
            return fail_in_database(query->database, query->error);
    }
    return true;
}

static bool fill_tables(struct query *query)
{
    /* SQLite does not tell the authorizer about the columns of these joins. */
    bool natural = count_word(query->sql, "natural"), using = count_word(query->sql, "using");
    for (struct sql_table *table = query->tables; table < query->tables + query->table_count; table++) {
        for (size_t i = 0; i < table->columns.len; i++)
            table->named[i] |= natural || (using && strcasestr(query->sql, table->columns.items[i]));
        if (table->opened && !sql_table_fill(table))
            return false;
        query->ticks_left += table->rows.row_count;
    }
    return true;
}

static int tick(void *object)
{
    struct query *query = object;
    return !query->ticks_left-- || query->text_bytes > RECURSION_TEXT_BYTES || clock_steady() > query->deadline;
}

static void add_row(struct arena *arena, struct query *query, struct table *result)
{
    struct value *row = table_add_row(arena, result);
    for (size_t i = 0; i < result->columns.len; i++) {
        row[i] = sql_value_read(sqlite3_column_value(query->statement, (int)i));
        if (row[i].kind == VALUE_TEXT)
            row[i].text = arena_strndup(arena, row[i].text, row[i].len);
        query->text_bytes += row[i].len;
    }
}

static bool run(struct arena *arena, struct query *query, struct table *result)
{
    struct strings names = {0};
    for (int i = 0; i < sqlite3_column_count(query->statement); i++)
        VEC_ADD(&query->scratch, &names, arena_strdup(arena, sqlite3_column_name(query->written, i)));
    *result = (struct table){.columns = table_distinct_names(arena, &names)};
    query->deadline = clock_steady() + RECURSION_SECONDS;
    if (query->recursive)
        sqlite3_progress_handler(query->database, STEPS_A_TICK, tick, query);
    int status;
    while ((status = sqlite3_step(query->statement)) == SQLITE_ROW) {
        if (result->row_count == VALUE_MOST_ITEMS)
            return FAIL(query->error, "SQL: the result has more than the limit of 10 million rows");
        add_row(arena, query, result);
    }
    if (query->guard_stopped)
        return false;
    if (status != SQLITE_INTERRUPT)
        return status == SQLITE_DONE || fail_in_database(query->database, query->error);
    error_set(query->error, "SQL: a recursive query was stopped, since it did not seem to end");
    error_hint(query->error, "give the recursion a WHERE or a LIMIT that ends it");
    return false;
}

static enum sql_strangers find_strangers(const char *sql)
{
    if (count_word(sql, "union"))
        return SQL_STRANGE_VALUES;
    bool outer = count_word(sql, "left") || count_word(sql, "right") || count_word(sql, "full");
    return outer || count_word(sql, "select") > 1 ? SQL_STRANGE_NULLS : SQL_NO_STRANGERS;
}

static void restore(struct arena *arena, const struct query *query, struct table *result)
{
    enum sql_strangers strangers = find_strangers(query->sql);
    for (int i = 0; i < (int)result->columns.len; i++) {
        const struct sql_table *table = find_table(query, sqlite3_column_table_name(query->written, i));
        uint32_t column = table ? sql_table_column(table, sqlite3_column_origin_name(query->written, i)) : NO_ID;
        if (column != NO_ID)
            sql_restore(arena, result, (size_t)i, table, column, strangers);
    }
}

bool sql_query(struct arena *arena, const char *sql, const struct sql_source *sources, size_t source_count,
               struct value bindings, struct table *result, struct error *error)
{
    if (!sql_check(arena, sql, NULL, error))
        return false;
    struct query query = {.sql = sql, .error = error, .table_count = source_count, .ticks_left = RECURSION_TICKS};
    query.tables = ARENA_ARRAY(&query.scratch, struct sql_table, source_count);
    for (size_t i = 0; i < source_count; i++)
        query.tables[i] = (struct sql_table){.source = &sources[i], .arena = &query.scratch, .error = error};
    bool ok = prepare(&query) &&
              sql_guard_prepare(&query.scratch, query.database, sql, &query.statement, &query.guard_stopped, error) &&
              bind(&query, bindings) && fill_tables(&query) && run(arena, &query, result);
    if (ok)
        restore(arena, &query, result);
    sqlite3_finalize(query.statement);
    sqlite3_finalize(query.written);
    sqlite3_close(query.database);
    arena_release(&query.scratch);
    return ok;
}
