#include "report/groups.h"

#include "base/map.h"
#include "base/pack.h"

#include <math.h>

/* Equal numbers are one key, whatever their type and spelling. */
static void add_key(struct buf *key, struct value value)
{
    if (value.kind == VALUE_FLOAT && fabs(value.number) < 0x1p63 && value.number == floor(value.number))
        value = value_int((int64_t)value.number);
    if (value_is_number(value))
        value.text = NULL;
    pack_value(key, value);
}

static size_t number_rows(const struct sheet *sheet, const struct ids *columns, uint32_t *of_row)
{
    struct arena scratch = {0};
    struct map seen = {0};
    struct buf key = {0};
    buf_putc(&key, 'k');
    for (size_t row = 0; row < sheet->table.row_count; row++) {
        buf_truncate(&key, 1);
        VEC_EACH (column, columns)
            add_key(&key, sheet->table.rows[row][*column]);
        of_row[row] = map_intern(&seen, &scratch, key.data, key.len);
    }
    size_t count = seen.keys.len;
    buf_release(&key);
    map_release(&seen);
    arena_release(&scratch);
    return count;
}

struct groups groups_make(struct arena *arena, const struct sheet *sheet, const struct ids *columns)
{
    size_t row_count = sheet->table.row_count;
    struct groups groups = {.of_row = ARENA_ARRAY(arena, uint32_t, row_count),
                            .rows = ARENA_ARRAY(arena, uint32_t, row_count)};
    groups.count = number_rows(sheet, columns, groups.of_row);
    groups.starts = ARENA_ARRAY(arena, uint32_t, groups.count + 1);
    for (size_t row = 0; row < row_count; row++)
        groups.starts[groups.of_row[row]]++;
    for (size_t group = 1; group <= groups.count; group++)
        groups.starts[group] += groups.starts[group - 1];
    for (size_t row = row_count; row-- > 0;)
        groups.rows[--groups.starts[groups.of_row[row]]] = (uint32_t)row;
    return groups;
}

void groups_add_column(struct arena *arena, struct ids *columns, uint32_t column)
{
    if (!ids_contain(columns, column))
        VEC_ADD(arena, columns, column);
}
