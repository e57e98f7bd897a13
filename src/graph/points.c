#include "graph/points.h"

#include "graph/cell_names.h"
#include "graph/cell_walk.h"
#include "recipe/choosing.h"
#include "recipe/settings.h"

enum { MOST_GROUP_TRIES = 20 * 1000 * 1000 };

/* Where graph_searched_values has got to. */
struct point_cursor {
    size_t count;
    uint32_t axes[RECIPE_MOST_AXES + 1]; /* the searched ones, and then the number of all */
    struct value lists[RECIPE_MOST_AXES];
    struct arena_mark marks[RECIPE_MOST_AXES + 1];
    bool *allowed;       /* for each searched axis and each of the goal's leads: its conditions have held so far */
    struct ids targets;  /* that have a searched axis */
    axis_set whole_axes; /* that such a target is paired over: a point has cells at all their values */
};

static const struct goal *goal_of(const struct graph *graph)
{
    return &graph->recipe->search->goal;
}

/* Clears `allowed` for the leads whose conditions fail at this level. Sets *any if one is left. */
static bool check_leads(struct cell_walk *walk, size_t level, bool *allowed, bool *any)
{
    const struct ids *leads = &goal_of(walk->graph)->leads;
    *any = false;
    walk->visits++;
    for (size_t i = 0; i < leads->len; i++) {
        if (allowed[i] && !cell_walk_allows(walk, leads->items[i], level, &allowed[i]))
            return false;
        *any |= allowed[i];
    }
    return true;
}

static void add_group(struct cell_walk *walk)
{
    size_t size = walk->recipe->axes.len * sizeof(uint32_t);
    VEC_ADD(walk->arena, &walk->graph->search_groups,
            (struct cell){.axes = walk->choice.axes,
                          .choices = arena_copy(walk->arena, walk->choice.ids, size),
                          .positions = arena_copy(walk->arena, walk->positions, size)});
}

static bool find_groups(struct cell_walk *walk, size_t level, const bool *allowed_before)
{
    const struct recipe *recipe = walk->recipe;
    if (++walk->tries > MOST_GROUP_TRIES || walk->graph->search_groups.len > RECIPE_MOST_JOBS)
        return FAIL_AT(walk->error, recipe->search->at, "the axes that are not in 'over' make too many groups");
    struct arena_mark mark = arena_mark(&walk->scratch);
    bool *allowed = arena_copy(&walk->scratch, allowed_before, recipe->search->goal.leads.len), any;
    bool ok = check_leads(walk, level, allowed, &any);
    if (ok && any && level == recipe->axes.len) {
        add_group(walk);
    } else if (ok && any && recipe->search->over & axis_bit(level)) {
        ok = find_groups(walk, level + 1, allowed);
    } else if (ok && any) {
        const struct axis *axis = &recipe->axes.items[level];
        struct value list = {0};
        ok = cell_walk_values(walk, level, &list);
        uint32_t *ids = axis_parents(axis) ? ARENA_ARRAY(&walk->scratch, uint32_t, list.len) : NULL;
        ok = ok && (!ids || axis_number_values(&walk->numberings[level], axis, list, walk->arena,
                                               &walk->graph->axis_values[level], ids, walk->error));
        for (uint32_t i = 0; ok && i < list.len; i++) {
            cell_walk_choose(walk, level, list, i);
            walk->choice.ids[level] = ids ? ids[i] : i;
            ok = find_groups(walk, level + 1, allowed);
        }
        walk->choice.axes &= ~axis_bit(level);
    }
    arena_rewind(&walk->scratch, mark);
    return ok;
}

/* Workers' scopes point at cells, and a plan's outcomes are by job, so there is room for all from the start. */
static bool reserve(struct graph *graph, const struct point_cursor *cursor, struct error *error)
{
    const struct recipe *recipe = graph->recipe;
    double points = 1, jobs = 0;
    for (size_t i = 0; i < cursor->count; i++)
        points *= axis_parents(&recipe->axes.items[cursor->axes[i]]) ? VALUE_MOST_ITEMS
                                                                     : (double)graph->axis_values[cursor->axes[i]].len;
    points = (points < recipe->search->budget ? points : recipe->search->budget) * (double)graph->search_groups.len;
    for (axis_set rest = cursor->whole_axes; rest; rest &= rest - 1)
        points *= (double)graph->axis_values[axes_first(rest)].len;
    VEC_EACH (target, &cursor->targets)
        jobs += points * recipe->targets.items[*target].repeat;
    if (jobs + (double)graph->members.len > RECIPE_MOST_JOBS) {
        error_at(error, recipe->search->at, "with all of its budget, the search could have more than 5 million jobs");
        error_hint(error, "give it a lower 'budget'");
        return false;
    }
    graph->jobs.cap = graph->members.len + (size_t)jobs;
    graph->cells.cap = graph->cells.len + (size_t)points * cursor->targets.len;
    graph->jobs.items = xrealloc(graph->jobs.items, graph->jobs.cap, sizeof *graph->jobs.items);
    graph->cells.items = xrealloc(graph->cells.items, graph->cells.cap, sizeof *graph->cells.items);
    return true;
}

bool graph_prepare_search(struct graph *graph, struct error *error)
{
    const struct recipe *recipe = graph->recipe;
    struct cell_walk *walk = graph->tables->walk;
    struct point_cursor *cursor = graph->tables->cursor = ARENA_NEW(walk->arena, struct point_cursor);
    for (axis_set rest = recipe->search->over; rest; rest &= rest - 1)
        cursor->axes[cursor->count++] = axes_first(rest);
    cursor->axes[cursor->count] = (uint32_t)recipe->axes.len;
    for (uint32_t id = 0; id < recipe->targets.len; id++) {
        const struct target *target = &recipe->targets.items[id];
        if (!(target->axes & recipe->search->over))
            continue;
        VEC_ADD(walk->arena, &cursor->targets, id);
        cursor->whole_axes |= target->paired == NO_ID ? 0 : axis_bit(target->paired);
    }
    size_t leads = goal_of(graph)->leads.len;
    cursor->allowed = memset(arena_alloc(walk->arena, (cursor->count + 2) * leads), true, leads);
    cursor->marks[0] = arena_mark(&walk->scratch);
    walk->tries = 0;
    return find_groups(walk, 0, cursor->allowed) && reserve(graph, cursor, error);
}

bool graph_searched_values(struct graph *graph, struct point point, size_t nth, struct value *list, struct error *error)
{
    static const struct value nothing;
    struct cell_walk *walk = graph->tables->walk;
    struct point_cursor *cursor = graph->tables->cursor;
    const struct cell *group = &graph->search_groups.items[point.group];
    size_t leads = goal_of(graph)->leads.len, level = nth ? cursor->axes[nth - 1] + 1 : 0;
    bool *allowed = memcpy(cursor->allowed + (nth + 1) * leads, cursor->allowed + nth * leads, leads), any;
    walk->error = error;
    walk->choice.axes &= nth ? axis_bit(level - 1) - 1 : 0;
    arena_rewind(&walk->scratch, cursor->marks[nth]);
    if (nth)
        cell_walk_choose(walk, level - 1, cursor->lists[nth - 1], point.positions[nth - 1]);
    *list = value_list(NULL, 0);
    for (;; level++) {
        if (!check_leads(walk, level, allowed, &any))
            return false;
        if (!any)
            return true;
        if (level == cursor->axes[nth])
            break;
        const struct values *values = &graph->axis_values[level];
        cell_walk_choose(walk, level, value_list(values->items, values->len), group->choices[level]);
    }
    if (nth == cursor->count) {
        *list = value_list(&nothing, 1);
        return true;
    }
    if (!cell_walk_values(walk, level, list))
        return false;
    cursor->lists[nth] = *list;
    cursor->marks[nth + 1] = arena_mark(&walk->scratch);
    return true;
}

bool graph_search_is_thinned(const struct graph *graph)
{
    VEC_EACH (lead, &goal_of(graph)->leads)
        if (cell_walk_is_thinned(graph->tables->walk, *lead, graph->recipe->search->over))
            return true;
    return false;
}

/* Sets `choices` to those of the point's cells. */
static bool walk_point(struct graph *graph, struct point point, uint32_t *choices)
{
    struct cell_walk *walk = graph->tables->walk;
    const struct point_cursor *cursor = graph->tables->cursor;
    const struct cell *group = &graph->search_groups.items[point.group];
    memcpy(walk->pins, group->positions, graph->recipe->axes.len * sizeof *walk->pins);
    for (size_t i = 0; i < cursor->count; i++)
        walk->pins[cursor->axes[i]] = point.positions[i];
    walk->pinned = ~cursor->whole_axes;
    if (!cell_walk_pinned(walk, &cursor->targets))
        return false;
    for (size_t axis = 0; axis < graph->recipe->axes.len; axis++)
        choices[axis] = group->axes & axis_bit(axis) ? group->choices[axis] : walk->pinned_ids[axis];
    return true;
}

static uint32_t judged_cell(const struct graph *graph, const uint32_t *choices)
{
    VEC_EACH (lead, &goal_of(graph)->leads) {
        struct ids jobs = graph_jobs_under(graph, *lead, &(struct cell){.axes = ~(axis_set)0, .choices = choices});
        if (jobs.len)
            return graph->jobs.items[jobs.items[0]].cell;
    }
    return NO_ID;
}

bool graph_add_points(struct graph *graph, const struct point *points, size_t count, uint32_t *cells,
                      struct error *error)
{
    struct cell_walk *walk = graph->tables->walk;
    size_t axes = graph->recipe->axes.len, cells_before = graph->cells.len;
    uint32_t *choices = xcalloc(count * axes, sizeof *choices);
    bool ok = true;
    walk->error = error;
    graph_disconnect_jobs(graph);
    for (size_t i = 0; ok && i < count; i++)
        ok = walk_point(graph, points[i], choices + i * axes);
    ok = ok && cell_names_check(graph, error);
    if (!ok) {
        VEC_EACH (batch, &walk->batches)
            graph->tables->target_cells[batch->target].len--;
        walk->batches.len = 0;
        graph->cells.len = cells_before;
        graph_disconnect_jobs(graph);
    }
    ok = graph_add_jobs(graph, &walk->batches, ok ? error : &(struct error){0}) && ok;
    for (size_t i = 0; ok && i < count; i++)
        cells[i] = judged_cell(graph, choices + i * axes);
    free(choices);
    return ok;
}
