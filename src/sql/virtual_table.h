/* Shows a source to SQLite as a virtual table. Preparing a statement opens the tables that it names and notes the
 * columns that it uses; sql_table_fill then reads those. Lookups by equality go through hash indexes that are built
 * when first needed, so joins take linear time. */
#pragma once

#include "sql/sql.h"

#include <sqlite3.h>

struct sql_table {
    /* The caller sets these. */
    const struct sql_source *source;
    struct arena *arena; /* holds the rows */
    struct error *error;
    struct strings assumed; /* further columns, for a source that is open-ended */

    bool opened, failed;    /* with `failed`, *error says why */
    struct strings columns; /* as SQL knows them */
    bool *named;            /* for each column: the statement mentions it */
    uint64_t used;          /* SQLite's mask, whose last bit stands for all further columns */
    struct table_file *file;
    struct table rows;
    uint32_t *places; /* where each column is in `rows`, or NO_ID */
    VEC(struct sql_index *) indexes;
};

/* The table must outlive the database. */
void sql_table_register(sqlite3 *database, struct sql_table *table);
/* The column's number, or NO_ID. */
uint32_t sql_table_column(const struct sql_table *table, const char *name);
bool sql_table_fill(struct sql_table *table);
/* A cell of a filled table, before it is lowered. */
struct value sql_table_cell(const struct sql_table *table, size_t row, uint32_t column);
