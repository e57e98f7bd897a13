#include "report/row_origins.h"

#include "report/groups.h"

/* The source's rows and then the answer's, grouped by the columns that they share. */
static struct groups group_together(struct arena *arena, const struct sheet *source, const struct sheet *answer,
                                    bool with_measurements)
{
    struct sheet both = {0};
    struct ids in_source = {0}, in_answer = {0}, all = {0};
    for (uint32_t i = 0; i < answer->columns.len; i++) {
        const struct column *column = &answer->columns.items[i];
        uint32_t found = table_column(&source->table, column->name);
        if (found == NO_ID || (column_is_measured(column) && !with_measurements))
            continue;
        VEC_ADD(arena, &in_source, found);
        VEC_ADD(arena, &in_answer, i);
        VEC_ADD(arena, &all, (uint32_t)both.columns.len);
        sheet_add_column(arena, &both, *column);
    }
    size_t count = source->table.row_count;
    for (size_t row = 0; row < count + answer->table.row_count; row++) {
        struct value *values = sheet_add_row(arena, &both, NULL);
        for (size_t i = 0; i < all.len; i++)
            values[i] = row < count ? source->table.rows[row][in_source.items[i]]
                                    : answer->table.rows[row - count][in_answer.items[i]];
    }
    return groups_make(arena, &both, &all);
}

/* For each group, what its rows of the source have in common; NULL if it has none. */
static struct origin **merge_origins(struct arena *arena, const struct sheet *source, const struct groups *groups)
{
    struct origin **merged = ARENA_ARRAY(arena, struct origin *, groups->count);
    for (size_t row = 0; row < source->table.row_count; row++) {
        const struct origin *own = source->origins[row];
        struct origin **common = &merged[groups->of_row[row]];
        if (!*common)
            *common = arena_copy(arena, own, sizeof *own);
        (*common)->stale |= own->stale;
        (*common)->failed &= own->failed;
        if (!origin_trouble(own))
            (*common)->status = NULL;
    }
    return merged;
}

void row_origins_trace(struct arena *arena, const struct sheet *source, struct sheet *answer)
{
    bool matters = false;
    for (size_t row = 0; row < source->table.row_count; row++)
        matters |= source->origins[row]->stale || source->origins[row]->failed;
    if (!matters)
        return;
    struct arena scratch = {0};
    struct groups exact = group_together(&scratch, source, answer, true);
    struct groups loose = group_together(&scratch, source, answer, false);
    struct origin **of_exact = merge_origins(&scratch, source, &exact),
                  **of_loose = merge_origins(&scratch, source, &loose);
    for (size_t row = 0, at = source->table.row_count; row < answer->table.row_count; row++, at++) {
        const struct origin *found =
            of_exact[exact.of_row[at]] ? of_exact[exact.of_row[at]] : of_loose[loose.of_row[at]];
        if (!found)
            continue;
        struct origin *origin = arena_copy(arena, answer->origins[row], sizeof *origin);
        origin->stale |= found->stale;
        if (found->failed && !origin->status) {
            origin->status = found->status;
            origin->failed = true;
            origin->expected = found->expected;
        }
        answer->origins[row] = origin;
    }
    arena_release(&scratch);
}
