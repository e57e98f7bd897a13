#include "sql/virtual_table.h"

#include "base/text.h"
#include "sql/value.h"

#include <strings.h>

enum { MOST_KEYS = 16, LAST_USED_BIT = 63, GUESSED_ROWS = 100 * 1000 };

/* Chains the rows whose keys hash alike, in their order. Rows count from 1 here, and 0 ends a chain. */
struct sql_index {
    const char *keys; /* column numbers, each with a space after it; -1 is the rowid */
    uint32_t *heads, *next;
    uint64_t *hashes;
    size_t mask;
};

struct sql_handle {
    sqlite3_vtab base;
    struct sql_table *table;
};

struct sql_cursor {
    sqlite3_vtab_cursor base;
    struct sql_table *table;
    const struct sql_index *index;
    uint64_t hash;
    size_t row; /* from 1; 0 at the end */
    struct arena scratch;
};

static bool open_source(struct sql_table *table)
{
    const struct sql_source *source = table->source;
    const struct table *loaded = NULL;
    if (source->path ? !(table->file = table_open(table->arena, source->path, &source->options, table->error))
                     : !source->load(source->context, source->name, &loaded, table->error))
        return false;
    if (loaded)
        table->rows = *loaded;
    return true;
}

static void name_columns(struct sql_table *table)
{
    struct strings names = {0};
    VEC_EACH (name, table->file ? table_file_columns(table->file) : &table->rows.columns)
        VEC_ADD(table->arena, &names, *name);
    VEC_EACH (name, &table->assumed)
        VEC_ADD(table->arena, &names, *name);
    /* SQLite has no table without columns. */
    if (!names.len)
        VEC_ADD(table->arena, &names, "column_1");
    table->columns = table_distinct_names(table->arena, &names);
    table->named = ARENA_ARRAY(table->arena, bool, names.len);
}

static int connect_table(sqlite3 *database, void *object, int count, const char *const *arguments, sqlite3_vtab **out,
                         char **message)
{
    (void)count, (void)arguments;
    struct sql_table *table = object;
    if (table->failed || (table->failed = !table->opened && !open_source(table)))
        return SQLITE_ERROR;
    table->opened = true;
    name_columns(table);
    sqlite3_str *text = sqlite3_str_new(database);
    for (size_t i = 0; i < table->columns.len; i++)
        sqlite3_str_appendf(text, "%s\"%w\"", i ? ", " : "CREATE TABLE x(", table->columns.items[i]);
    sqlite3_str_appendall(text, ")");
    char *declaration = sqlite3_str_finish(text);
    int status = declaration ? sqlite3_declare_vtab(database, declaration) : SQLITE_TOOBIG;
    sqlite3_free(declaration);
    if (status != SQLITE_OK) {
        *message = sqlite3_mprintf("SQLite cannot take the %lld columns of %s", (long long)table->columns.len,
                                   table->source->name);
        return SQLITE_ERROR;
    }
    struct sql_handle *handle = ARENA_NEW(table->arena, struct sql_handle);
    handle->table = table;
    *out = &handle->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *handle)
{
    sqlite3_free(handle->zErrMsg);
    return SQLITE_OK;
}

static bool suits_index(sqlite3_index_info *plan, int i)
{
    const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
    if (!constraint->usable ||
        (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ && constraint->op != SQLITE_INDEX_CONSTRAINT_IS))
        return false;
#if SQLITE_VERSION_NUMBER >= 3038000
    /* For constants one scan is as cheap as an index, and keeps the rows in order. */
    sqlite3_value *constant;
    if (sqlite3_vtab_in(plan, i, -1) || sqlite3_vtab_rhs_value(plan, i, &constant) == SQLITE_OK)
        return false;
#endif
    return strcasecmp(sqlite3_vtab_collation(plan, i), "BINARY") == 0;
}

/* SQLite still tests each row that an index gives, so the index need only never miss one. */
static int plan_scan(sqlite3_vtab *handle, sqlite3_index_info *plan)
{
    struct sql_table *table = ((struct sql_handle *)handle)->table;
    table->used |= plan->colUsed;
    struct buf keys = {0};
    int count = 0;
    for (int i = 0; i < plan->nConstraint && count < MOST_KEYS; i++)
        if (suits_index(plan, i)) {
            buf_printf(&keys, "%d ", plan->aConstraint[i].iColumn);
            plan->aConstraintUsage[i].argvIndex = ++count;
        }
    plan->idxStr = buf_finish(&keys, table->arena);
    plan->estimatedRows = count ? 1 + MOST_KEYS / count : GUESSED_ROWS;
    plan->estimatedCost = (double)plan->estimatedRows;
    return SQLITE_OK;
}

struct value sql_table_cell(const struct sql_table *table, size_t row, uint32_t column)
{
    return table->places[column] == NO_ID ? value_null() : table->rows.rows[row][table->places[column]];
}

static uint64_t add_key(uint64_t hash, struct value key)
{
    return hash * UINT64_C(0x9e3779b97f4a7c15) + sql_value_hash(key);
}

static void hash_rows(const struct sql_table *table, struct sql_index *index)
{
    struct arena scratch = {0};
    char *rest;
    for (const char *keys = index->keys; *keys; keys = rest + 1) {
        long column = strtol(keys, &rest, 10);
        for (size_t row = 1; row <= table->rows.row_count; row++) {
            struct value key = column < 0 ? value_int((int64_t)row) : sql_table_cell(table, row - 1, (uint32_t)column);
            index->hashes[row] = add_key(index->hashes[row], sql_value_lower(&scratch, key));
        }
    }
    arena_release(&scratch);
}

static const struct sql_index *find_index(struct sql_table *table, const char *keys)
{
    VEC_EACH (index, &table->indexes)
        if (text_equal((*index)->keys, keys))
            return *index;
    size_t count = table->rows.row_count;
    struct sql_index *index = ARENA_NEW(table->arena, struct sql_index);
    index->keys = keys;
    while (index->mask < count)
        index->mask = index->mask * 2 + 1;
    index->heads = ARENA_ARRAY(table->arena, uint32_t, index->mask + 1);
    index->next = ARENA_ARRAY(table->arena, uint32_t, count + 1);
    index->hashes = ARENA_ARRAY(table->arena, uint64_t, count + 1);
    hash_rows(table, index);
    for (uint32_t row = (uint32_t)count; row; row--) {
        uint32_t *head = &index->heads[index->hashes[row] & index->mask];
        index->next[row] = *head;
        *head = row;
    }
    VEC_ADD(table->arena, &table->indexes, index);
    return index;
}

static int open_cursor(sqlite3_vtab *handle, sqlite3_vtab_cursor **out)
{
    struct sql_cursor *cursor = xcalloc(1, sizeof *cursor);
    cursor->table = ((struct sql_handle *)handle)->table;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    arena_release(&((struct sql_cursor *)base)->scratch);
    free(base);
    return SQLITE_OK;
}

static void follow_chain(struct sql_cursor *cursor, uint32_t row)
{
    while (row && cursor->index->hashes[row] != cursor->hash)
        row = cursor->index->next[row];
    cursor->row = row;
}

static int start_scan(sqlite3_vtab_cursor *base, int number, const char *keys, int count, sqlite3_value **arguments)
{
    (void)number;
    struct sql_cursor *cursor = (struct sql_cursor *)base;
    cursor->index = count ? find_index(cursor->table, keys) : NULL;
    cursor->hash = 0;
    for (int i = 0; i < count; i++)
        cursor->hash = add_key(cursor->hash, sql_value_read(arguments[i]));
    if (cursor->index)
        follow_chain(cursor, cursor->index->heads[cursor->hash & cursor->index->mask]);
    else
        cursor->row = cursor->table->rows.row_count > 0;
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct sql_cursor *cursor = (struct sql_cursor *)base;
    if (cursor->index)
        follow_chain(cursor, cursor->index->next[cursor->row]);
    else
        cursor->row = cursor->row < cursor->table->rows.row_count ? cursor->row + 1 : 0;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return !((struct sql_cursor *)base)->row;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    struct sql_cursor *cursor = (struct sql_cursor *)base;
    const struct sql_table *table = cursor->table;
    if (table->file && table->places[column] == NO_ID && table_file_columns(table->file)->len) {
        sqlite3_result_error(context, "a column of this join was not read: name it with ON", -1);
        return SQLITE_ERROR;
    }
    struct value cell = sql_table_cell(table, cursor->row - 1, (uint32_t)column);
    struct value lowered = sql_value_lower(&cursor->scratch, cell);
    if (lowered.kind == VALUE_TEXT && cell.kind != VALUE_TEXT) {
        sqlite3_result_text64(context, lowered.text, lowered.len, SQLITE_TRANSIENT, SQLITE_UTF8);
        arena_reset(&cursor->scratch);
    } else {
        sql_value_return(context, lowered);
    }
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((struct sql_cursor *)base)->row;
    return SQLITE_OK;
}

void sql_table_register(sqlite3 *database, struct sql_table *table)
{
    /* A module without xCreate is itself a table, which is connected when a statement names it. */
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = plan_scan,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start_scan,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = give_column,
        .xRowid = give_rowid,
    };
    if (sqlite3_create_module(database, table->source->name, &module, table) != SQLITE_OK)
        out_of_memory();
}

uint32_t sql_table_column(const struct sql_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->columns.len; i++)
        if (strcasecmp(table->columns.items[i], name) == 0)
            return i;
    return NO_ID;
}

bool sql_table_fill(struct sql_table *table)
{
    size_t count = table->columns.len;
    size_t real = table->file ? table_file_columns(table->file)->len : table->rows.columns.len;
    bool *keep = ARENA_ARRAY(table->arena, bool, count);
    table->places = ARENA_ARRAY(table->arena, uint32_t, count);
    for (uint32_t i = 0, kept = 0; i < count; i++) {
        bool used = i < LAST_USED_BIT ? table->used >> i & 1 : table->used >> LAST_USED_BIT && table->named[i];
        keep[i] = i < real && (used || !table->file);
        table->places[i] = keep[i] ? kept++ : NO_ID;
    }
    return !table->file || table_file_take(table->file, keep, &table->rows, table->error);
}
