#include "results/sheet.h"

#include "store/status.h"

#include <strings.h>

void sheet_add_column(struct arena *arena, struct sheet *sheet, struct column column)
{
    VEC_ADD(arena, &sheet->table.columns, column.name);
    VEC_ADD(arena, &sheet->columns, column);
}

static void *grown(struct arena *arena, const void *pointers, size_t used, size_t count)
{
    void *larger = arena_alloc(arena, count * sizeof(void *));
    return used ? memcpy(larger, pointers, used * sizeof(void *)) : larger;
}

void sheet_reserve(struct arena *arena, struct sheet *sheet, size_t count)
{
    struct table *table = &sheet->table;
    if (count <= table->row_cap)
        return;
    table->rows = grown(arena, table->rows, table->row_count, count);
    sheet->origins = grown(arena, sheet->origins, table->row_count, count);
    table->row_cap = count;
}

struct value *sheet_add_row(struct arena *arena, struct sheet *sheet, const struct origin *origin)
{
    struct table *table = &sheet->table;
    if (table->row_count == table->row_cap)
        sheet_reserve(arena, sheet, 2 * table->row_count + 8);
    struct value *row = ARENA_ARRAY(arena, struct value, sheet->columns.len);
    sheet->origins[table->row_count] = origin;
    table->rows[table->row_count++] = row;
    return row;
}

struct sheet sheet_share(const struct sheet *sheet)
{
    struct sheet shared = *sheet;
    shared.columns.cap = shared.columns.len;
    shared.table.columns.cap = shared.table.columns.len;
    shared.table.row_cap = shared.table.row_count;
    shared.exact = NULL;
    return shared;
}

struct sheet sheet_pick(struct arena *arena, const struct sheet *sheet, const struct ids *rows)
{
    struct sheet picked = sheet_share(sheet);
    picked.table.row_count = picked.table.row_cap = 0;
    sheet_reserve(arena, &picked, rows->len);
    for (size_t i = 0; i < rows->len; i++) {
        picked.table.rows[i] = sheet->table.rows[rows->items[i]];
        picked.origins[i] = sheet->origins[rows->items[i]];
    }
    picked.table.row_count = rows->len;
    return picked;
}

struct sheet sheet_of_table(struct arena *arena, const struct table *table)
{
    static const struct origin unknown = {.cell = NO_ID, .job = NO_ID};
    struct sheet sheet = {0};
    VEC_EACH (name, &table->columns)
        sheet_add_column(arena, &sheet, (struct column){.name = *name});
    sheet.table.rows = table->rows;
    sheet.table.row_count = sheet.table.row_cap = table->row_count;
    sheet.origins = ARENA_ARRAY(arena, const struct origin *, table->row_count);
    for (size_t i = 0; i < table->row_count; i++)
        sheet.origins[i] = &unknown;
    return sheet;
}

uint32_t sheet_find_role(const struct sheet *sheet, enum column_role role)
{
    for (uint32_t i = 0; i < sheet->columns.len; i++)
        if (sheet->columns.items[i].role == role)
            return i;
    return NO_ID;
}

bool sheet_has_like(const struct sheet *sheet, const char *name)
{
    VEC_EACH (column, &sheet->columns)
        if (strcasecmp(column->name, name) == 0)
            return true;
    return false;
}

const char *origin_trouble(const struct origin *origin)
{
    return origin->status && !status_is(origin->status, STATUS_PASS) ? origin->status : NULL;
}
