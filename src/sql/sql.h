/* Asks tables questions in SQLite's SQL, which here can only read. Adds REGEXP, capture, convert, median, percentile,
 * stddev, mad, geomean, ci_low and ci_high. A double-quoted name that is no column is an error. `rowid` counts rows
 * from 1. SQL sees NaN as NULL, a boolean as 1 or 0, and a list or mapping as JSON text. Computing with text, or
 * ordering it against a number, is an error. */
#pragma once

#include "base/error.h"
#include "format/read_table.h"

struct sql_source {
    const char *name;
    /* A file, which is read only if the query names it, keeping only the columns that the query uses. */
    const char *path;
    struct table_options options;
    /* Or else a function that gives the table, called at most once and only if the query names it. */
    bool (*load)(void *context, const char *name, const struct table **table, struct error *error);
    void *context;
    /* If the table has no rows, it also has any column that the query asks for: nobody knows its columns yet. */
    bool open_ended;
};

/* Checks what can be checked without the tables: the syntax, and that it is one statement that reads. Appends the names
 * of its :parameters. The error has no position. */
bool sql_check(struct arena *arena, const char *sql, struct strings *parameters, struct error *error);

/* `bindings` maps each :parameter's name to its value, which is bound as data. A value that the query passes through
 * unchanged from a source's column keeps its spelling and type (booleans, NaN, lists) where that can be told. */
bool sql_query(struct arena *arena, const char *sql, const struct sql_source *sources, size_t source_count,
               struct value bindings, struct table *result, struct error *error);
