#include "console/search_view.h"

#include "recipe/choosing.h"
#include "search/judge.h"
#include "search/rounds.h"

const char *search_view_progress(const struct search *search, uint32_t group, struct arena *arena)
{
    const struct graph *graph = search->graph;
    const struct search_keys *keys = graph->recipe->search;
    const struct cell *values = &graph->search_groups.items[group];
    const struct chosen_list *tried = &search->groups[group].tried;
    struct buf line = {0};
    buf_puts(&line, "search");
    for (uint32_t axis = 0; axis < graph->recipe->axes.len; axis++) {
        if (values->axes >> axis & 1) {
            buf_printf(&line, ", %s=", graph->recipe->axes.items[axis].name);
            value_print(&line, graph_axis_value(graph, values, axis));
        }
    }
    buf_printf(&line, search_bisects(keys) ? ": cell %zu" : ": %zu of %u cells", tried->len, keys->budget);
    uint32_t best = search_bisects(keys) ? NO_ID : next_round_best(search->plan, tried);
    if (best != NO_ID)
        buf_printf(&line, ", best so far %s = %g in %s", keys->goal.text,
                   judge_number(search->plan, &keys->goal, best, 0), graph->cells.items[best].name);
    return buf_finish(&line, arena);
}

bool search_view_more_follows(const struct plan *plan)
{
    struct search *search = rounds_search(plan);
    for (uint32_t number = 0; search && number < search->graph->search_groups.len; number++) {
        const struct search_group *group = &search->groups[number];
        if (!group->is_selected || group->tried.len == search->graph->recipe->search->budget)
            continue;
        const struct next_round *standing = search_standing(search, number);
        if (!standing || standing->points.len)
            return true;
    }
    return false;
}
