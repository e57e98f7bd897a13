#include "graph/axis_values.h"

#include "graph/cell_names.h"
#include "recipe/settings.h"

static bool refuse_repeat(const struct axis *axis, struct value value, struct error *error)
{
    struct buf shown = {0};
    value_print(&shown, value);
    error_at(error, setting_position(axis->keys), "the axis '%s' has the value %.200s twice", axis->name,
             buf_text(&shown));
    error_hint(error, "to measure a cell more than once, give its target 'repeat'");
    buf_release(&shown);
    return false;
}

/* Returns NO_ID for a value that this list has had already. */
static uint32_t number_value(struct axis_numbering *numbering, struct value value)
{
    buf_truncate(&numbering->spelling, 0);
    axis_value_spell(&numbering->spelling, value);
    uint32_t id =
        map_intern(&numbering->known, &numbering->spellings, numbering->spelling.data, numbering->spelling.len);
    if (id == numbering->last_list.len)
        VEC_PUSH(&numbering->last_list, 0);
    if (numbering->last_list.items[id] == numbering->lists)
        return NO_ID;
    numbering->last_list.items[id] = numbering->lists;
    return id;
}

bool axis_number_values(struct axis_numbering *numbering, const struct axis *axis, struct value list,
                        struct arena *arena, struct values *distinct, uint32_t *ids, struct error *error)
{
    numbering->lists++;
    for (size_t i = 0; i < list.len; i++) {
        ids[i] = number_value(numbering, list.items[i]);
        if (ids[i] == NO_ID)
            return refuse_repeat(axis, list.items[i], error);
        if (ids[i] < distinct->len)
            continue;
        if (!setting_check_bounds(axis->keys, list.items[i], error))
            return false;
        VEC_ADD(arena, distinct, value_copy(arena, list.items[i]));
    }
    return true;
}

void axis_numbering_release(struct axis_numbering *numbering)
{
    map_release(&numbering->known);
    arena_release(&numbering->spellings);
    VEC_RELEASE(&numbering->last_list);
    buf_release(&numbering->spelling);
}

/* Long lists are nearly always ranges, which need no table to show that they repeat nothing. */
static bool is_rising(struct value list)
{
    for (size_t i = 0; i < list.len; i++)
        if (list.items[i].kind != VALUE_INT || (i && list.items[i].integer <= list.items[i - 1].integer))
            return false;
    return true;
}

bool axis_check_values(const struct axis *axis, struct value list, struct error *error)
{
    struct axis_numbering numbering = {.lists = 1};
    bool ok = true, rising = is_rising(list);
    for (size_t i = 0; ok && i < list.len; i++)
        ok = setting_check_bounds(axis->keys, list.items[i], error) &&
             (rising || number_value(&numbering, list.items[i]) != NO_ID || refuse_repeat(axis, list.items[i], error));
    axis_numbering_release(&numbering);
    return ok;
}
