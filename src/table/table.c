#include "table/table.h"

#include "base/map.h"
#include "base/text.h"

struct value *table_add_row(struct arena *arena, struct table *table)
{
    struct value *row = ARENA_ARRAY(arena, struct value, table->columns.len);
    if (table->row_count == table->row_cap)
        table->rows = vec_grow(arena, (void *)table->rows, &table->row_cap, sizeof *table->rows);
    table->rows[table->row_count++] = row;
    return row;
}

uint32_t table_column(const struct table *table, const char *name)
{
    for (uint32_t i = 0; i < table->columns.len; i++)
        if (text_equal(table->columns.items[i], name))
            return i;
    return NO_ID;
}

struct strings table_distinct_names(struct arena *arena, const struct strings *names)
{
    struct arena scratch = {0};
    struct map taken = {0};
    uint32_t *ids = ARENA_ARRAY(&scratch, uint32_t, names->len), *uses = ARENA_ARRAY(&scratch, uint32_t, names->len);
    for (size_t i = 0; i < names->len; i++)
        ids[i] = map_add_folded(&taken, &scratch, names->items[i]);
    struct strings distinct = {0};
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->items[i];
        size_t known = taken.keys.len;
        while (++uses[ids[i]] > 1) {
            name = arena_printf(arena, "%s_%u", names->items[i], uses[ids[i]]);
            if (map_add_folded(&taken, &scratch, name) == known)
                break;
        }
        VEC_ADD(arena, &distinct, name);
    }
    map_release(&taken);
    arena_release(&scratch);
    return distinct;
}

struct value table_row_mapping(struct arena *arena, const struct table *table, size_t row)
{
    struct field *fields = ARENA_ARRAY(arena, struct field, table->columns.len);
    for (size_t i = 0; i < table->columns.len; i++)
        fields[i] = (struct field){table->columns.items[i], table->rows[row][i]};
    return value_map(fields, table->columns.len);
}

struct value table_to_mappings(struct arena *arena, const struct table *table)
{
    struct value *items = ARENA_ARRAY(arena, struct value, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        items[row] = table_row_mapping(arena, table, row);
    return value_list(items, table->row_count);
}

bool table_from_mappings(struct arena *arena, struct value list, struct table *table)
{
    *table = (struct table){0};
    if (list.kind != VALUE_LIST)
        return false;
    for (size_t i = 0; i < list.len; i++)
        if (list.items[i].kind != VALUE_MAP)
            return false;
    struct map columns = {0};
    for (size_t i = 0; i < list.len; i++)
        for (size_t j = 0; j < list.items[i].len; j++) {
            const char *name = list.items[i].fields[j].name;
            if (map_add(&columns, name, strlen(name)) == table->columns.len)
                VEC_ADD(arena, &table->columns, name);
        }
    for (size_t i = 0; i < list.len; i++) {
        struct value *row = table_add_row(arena, table);
        for (size_t j = 0; j < list.items[i].len; j++) {
            const struct field *field = &list.items[i].fields[j];
            row[map_find(&columns, field->name, strlen(field->name))] = field->value;
        }
    }
    map_release(&columns);
    return true;
}
