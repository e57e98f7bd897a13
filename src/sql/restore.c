#include "sql/restore.h"

#include "base/map.h"
#include "base/text.h"
#include "sql/value.h"

#include <math.h>

struct original {
    struct value cell;
    bool unsure;
};

struct originals {
    struct arena arena;
    struct buf key;
    struct map ids;
    VEC(struct original) list;
};

static bool is_plain(struct value cell)
{
    return cell.kind == VALUE_NULL || cell.kind == VALUE_TEXT || (cell.kind == VALUE_INT && !cell.text) ||
           (cell.kind == VALUE_FLOAT && !cell.text && !isnan(cell.number));
}

static void make_key(struct buf *key, struct value lowered)
{
    buf_truncate(key, 0);
    buf_putc(key, (char)lowered.kind);
    if (lowered.kind == VALUE_TEXT)
        buf_add(key, lowered.text, lowered.len);
    else if (lowered.kind != VALUE_NULL)
        buf_add(key, &lowered.integer, sizeof lowered.integer);
}

static bool look_alike(struct value a, struct value b)
{
    if (a.kind != b.kind)
        return false;
    return !value_is_number(a) || (a.text && b.text ? text_equal(a.text, b.text) : a.text == b.text);
}

static void add_original(struct originals *originals, struct value cell)
{
    make_key(&originals->key, sql_value_lower(&originals->arena, cell));
    uint32_t id = map_intern(&originals->ids, &originals->arena, originals->key.data, originals->key.len);
    if (id == originals->list.len)
        VEC_ADD(&originals->arena, &originals->list, {.cell = cell});
    else if (!look_alike(originals->list.items[id].cell, cell))
        originals->list.items[id].unsure = true;
}

static void restore_value(struct arena *arena, struct originals *originals, struct value *value,
                          enum sql_strangers strangers)
{
    make_key(&originals->key, *value);
    uint32_t id = map_find(&originals->ids, originals->key.data, originals->key.len);
    if (id >= originals->list.len || originals->list.items[id].unsure)
        return;
    struct value cell = originals->list.items[id].cell;
    /* A spelling is true of any equal number; another kind is only true of the cell itself. */
    bool doubtful = strangers == SQL_STRANGE_VALUES || (strangers == SQL_STRANGE_NULLS && value->kind == VALUE_NULL);
    if (!is_plain(cell) && (cell.kind == value->kind || !doubtful))
        *value = value_copy(arena, cell);
}

void sql_restore(struct arena *arena, struct table *result, size_t column, const struct sql_table *origin,
                 uint32_t origin_column, enum sql_strangers strangers)
{
    size_t count = origin->rows.row_count, plain = 0;
    while (plain < count && is_plain(sql_table_cell(origin, plain, origin_column)))
        plain++;
    if (plain == count)
        return;
    struct originals originals = {0};
    for (size_t row = 0; row < count; row++)
        add_original(&originals, sql_table_cell(origin, row, origin_column));
    for (size_t row = 0; row < result->row_count; row++)
        restore_value(arena, &originals, (struct value *)&result->rows[row][column], strangers);
    buf_release(&originals.key);
    map_release(&originals.ids);
    arena_release(&originals.arena);
}
