#include "results/found.h"

#include "recipe/choosing.h"
#include "results/layout.h"
#include "search/judge.h"
#include "search/rounds.h"
#include "store/status.h"

#include <math.h>

static void put_role(const struct sheet *sheet, struct value *row, enum column_role role, const char *text)
{
    row[sheet_find_role(sheet, role)] = value_text(text);
}

/* An axis that the goal's target lacks is not in the answer's cell, but is in its group. */
static void put_group(const struct results *results, const struct cell *group, struct value *row)
{
    struct value values[SPACE_MOST_AXES];
    layout_put_axes(&results->layout, ~(axis_set)0, group, values);
    for (size_t axis = 0; axis < results->layout.graph->recipe->axes.len; axis++)
        if (group->axes >> axis & 1)
            row[results->has_cell + axis] = values[axis];
}

struct sheet found_table(const struct results *results, struct arena *arena)
{
    const struct graph *graph = results->layout.graph;
    struct search *search = results->plan ? rounds_search(results->plan) : NULL;
    struct sheet sheet = sheet_share(&results->cells);
    sheet_add_column(arena, &sheet, (struct column){.name = layout_free_name(arena, &sheet, "found", "tried")});
    for (uint32_t group = 0; search && group < graph->search_groups.len; group++) {
        const struct next_round *standing = search_standing(search, group);
        struct origin *origin = ARENA_NEW(arena, struct origin);
        struct value *row = sheet_add_row(arena, &sheet, origin);
        *origin = NO_ORIGIN;
        if (!standing || standing->points.len)
            put_role(&sheet, row, COLUMN_STATUS, origin->status = status_names[STATUS_PENDING]);
        else if (standing->answer == NO_ID)
            put_role(&sheet, row, COLUMN_REASON, arena_strdup(arena, standing->reason));
        else
            results_fill_row(results, standing->answer, arena, row, origin);
        put_group(results, &graph->search_groups.items[group], row);
        row[sheet.columns.len - 1] = value_int((int64_t)search->groups[group].tried.len);
    }
    return sheet;
}

static const char *unit_of(const struct graph *graph, const struct goal *goal)
{
    const struct goal_name *name = &goal->names.items[0];
    if (goal->names.len > 1 || name->target == NO_ID || !text_ends(goal->text, name->what))
        return NULL;
    VEC_EACH (value, &graph->recipe->targets.items[name->target].read->values)
        if (text_equal(value->name, name->what))
            return value->unit;
    return NULL;
}

bool found_trail(const struct results *results, struct arena *arena, struct sheet *sheet, size_t *group_axes)
{
    const struct layout *layout = &results->layout;
    const struct search_keys *keys = layout->graph->recipe->search;
    if (!keys || (keys->kind != SEARCH_MIN && keys->kind != SEARCH_MAX))
        return false;
    *sheet = (struct sheet){0};
    layout_add_axes(layout, ~keys->over, arena, sheet);
    *group_axes = sheet->columns.len;
    layout_add_axes(layout, keys->over, arena, sheet);
    sheet_add_column(arena, sheet,
                     (struct column){.name = keys->goal.text,
                                     .role = COLUMN_VALUE,
                                     .unit = unit_of(layout->graph, &keys->goal),
                                     .better = keys->goal.is_max ? BETTER_HIGHER : BETTER_LOWER});
    struct value *unused = ARENA_ARRAY(arena, struct value, results->cells.columns.len);
    for (uint32_t group = 0; group < layout->graph->search_groups.len; group++) {
        VEC_EACH (chosen, &rounds_search(results->plan)->groups[group].tried) {
            struct origin *origin = ARENA_NEW(arena, struct origin);
            results_fill_row(results, chosen->cell, arena, unused, origin);
            struct value *at = sheet_add_row(arena, sheet, origin);
            at = layout_put_axes(layout, ~keys->over, &layout->graph->search_groups.items[group], at);
            at = layout_put_axes(layout, keys->over, &layout->graph->cells.items[chosen->cell], at);
            double cost = judge_cost(results->plan, &keys->goal, chosen->cell);
            if (isfinite(cost))
                *at = value_float(keys->goal.is_max ? -cost : cost);
        }
    }
    return true;
}
