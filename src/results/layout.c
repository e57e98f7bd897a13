#include "results/layout.h"

#include "base/map.h"
#include "base/text.h"
#include "recipe/choosing.h"

#include <math.h>
#include <strings.h>

static bool is_subset(axis_set part, axis_set whole)
{
    return (part & ~whole) == 0;
}

static bool is_searched(const struct graph *graph, const struct target *target)
{
    return graph->recipe->search && target->axes & graph->recipe->search->over;
}

/* A target without jobs hides no other, or the table could be left with no row at all. Nor does one that has jobs only
 * in the best cells; but one that a search has yet to choose cells for does. */
static void list_targets(struct layout *layout, struct arena *arena)
{
    const struct graph *graph = layout->graph;
    struct map hiding = {0}; /* the distinct sets of axes */
    for (size_t i = 0; i < graph->recipe->targets.len; i++) {
        const struct target *target = &graph->recipe->targets.items[i];
        if ((graph->target_jobs[i].len || is_searched(graph, target)) && !target->is_optional)
            map_intern(&hiding, arena, (const char *)&target->axes, sizeof target->axes);
    }
    for (size_t i = 0; i < graph->recipe->targets.len; i++) {
        const struct target *target = &graph->recipe->targets.items[i];
        layout->targets[i].listed = true;
        for (size_t k = 0; k < hiding.keys.len && !target->has_own_cell; k++) {
            axis_set wider;
            memcpy(&wider, hiding.keys.items[k].data, sizeof wider);
            layout->targets[i].listed &= wider == target->axes || !is_subset(target->axes, wider);
        }
    }
    map_release(&hiding);
}

static bool share_a_cell(const struct graph *graph, uint32_t a, uint32_t b)
{
    const struct target *first = &graph->recipe->targets.items[a], *second = &graph->recipe->targets.items[b];
    /* The columns must not depend on which cells a search has chosen so far. */
    if (is_searched(graph, first))
        return first->axes == second->axes && !first->has_own_cell && !second->has_own_cell;
    VEC_EACH (job, &graph->target_jobs[a]) {
        struct ids others = graph_jobs_under(graph, b, graph_cell(graph, *job));
        if (others.len && graph->jobs.items[others.items[0]].cell == graph->jobs.items[*job].cell)
            return true;
    }
    return false;
}

/* Whether both targets can give values to one row. */
static bool meet(const struct layout *layout, uint32_t a, uint32_t b)
{
    const struct recipe *recipe = layout->graph->recipe;
    const struct target *first = &recipe->targets.items[a], *second = &recipe->targets.items[b];
    bool first_listed = layout->targets[a].listed, second_listed = layout->targets[b].listed;
    if (first_listed && second_listed)
        return first->axes == second->axes &&
               ((!first->has_own_cell && !second->has_own_cell) || share_a_cell(layout->graph, a, b));
    if (first_listed || second_listed)
        return first_listed ? is_subset(second->axes, first->axes) : is_subset(first->axes, second->axes);
    VEC_EACH (wider, &recipe->targets)
        if (is_subset(first->axes | second->axes, wider->axes))
            return true;
    return false;
}

const char *layout_free_name(struct arena *arena, const struct sheet *sheet, const char *target, const char *name)
{
    while (sheet_has_like(sheet, name))
        name = arena_printf(arena, "%s_%s", target, name);
    return name;
}

/* The targets that extract a value of one name, and the column that those which never meet share. */
struct namesakes {
    struct ids targets;
    uint32_t column;
};

struct placing {
    struct layout *layout;
    struct arena *arena;
    struct map taken; /* the columns' names, in lower case */
    struct map names; /* of the values */
    VEC(struct namesakes) namesakes;
};

static bool take_name(struct placing *placing, const char *name)
{
    size_t known = placing->taken.keys.len;
    return map_add_folded(&placing->taken, placing->arena, name) == known;
}

static struct namesakes *namesakes_of(struct placing *placing, const char *name)
{
    uint32_t number = map_add(&placing->names, name, strlen(name));
    if (number == placing->namesakes.len)
        VEC_ADD(placing->arena, &placing->namesakes, {.column = NO_ID});
    return &placing->namesakes.items[number];
}

static uint32_t place_value(struct placing *placing, uint32_t target, const struct extracted *value)
{
    struct layout *layout = placing->layout;
    struct namesakes *namesakes = namesakes_of(placing, value->name);
    bool contested = false;
    for (size_t i = 0; i < namesakes->targets.len && !contested; i++)
        contested = namesakes->targets.items[i] != target && meet(layout, target, namesakes->targets.items[i]);
    if (!contested && namesakes->column != NO_ID)
        return namesakes->column;
    const char *name = value->name;
    for (; contested || !take_name(placing, name); contested = false)
        name = arena_printf(placing->arena, "%s_%s", layout->graph->recipe->targets.items[target].name, name);
    uint32_t number = (uint32_t)layout->values.len;
    if (name == value->name)
        namesakes->column = number;
    VEC_ADD(placing->arena, &layout->values,
            {.name = name, .role = COLUMN_VALUE, .unit = value->unit, .better = value->better, .number = number + 1});
    return number;
}

static void place_values(struct layout *layout, struct arena *arena)
{
    const struct recipe *recipe = layout->graph->recipe;
    struct placing placing = {.layout = layout, .arena = arena};
    struct sheet own = {0};
    layout_add_axes(layout, ~(axis_set)0, arena, &own);
    layout_add_outcome(arena, &own);
    layout_add_stale(arena, &own);
    VEC_EACH (column, &own.columns)
        take_name(&placing, column->name);
    take_name(&placing, "target");
    for (uint32_t target = 0; target < recipe->targets.len; target++) {
        VEC_EACH (value, &recipe->targets.items[target].read->values) {
            struct namesakes *namesakes = namesakes_of(&placing, value->name);
            VEC_ADD(arena, &namesakes->targets, target);
        }
    }
    for (uint32_t target = 0; target < recipe->targets.len; target++) {
        const struct rules *read = recipe->targets.items[target].read;
        uint32_t *numbers = layout->targets[target].values = ARENA_ARRAY(arena, uint32_t, read->values.len);
        for (size_t i = 0; i < read->values.len; i++) {
            numbers[i] = place_value(&placing, target, &read->values.items[i]);
            if (numbers[i] == layout->givers.len)
                VEC_ADD(arena, &layout->givers, {0});
            VEC_ADD(arena, &layout->givers.items[numbers[i]], target);
        }
        if (read->values.len && !layout->targets[target].listed)
            VEC_ADD(arena, &layout->joined, target);
    }
    map_release(&placing.taken);
    map_release(&placing.names);
}

static bool numbers_rise(const struct values *values)
{
    const struct value *last = NULL;
    VEC_EACH (value, values) {
        if (!value_is_number(*value) && value->kind != VALUE_BOOL)
            continue;
        if (last && value_as_double(*last) >= value_as_double(*value))
            return false;
        last = value;
    }
    return true;
}

static bool has_equal_numbers(const struct values *values)
{
    if (numbers_rise(values))
        return false;
    struct value *sorted = memcpy(xcalloc(values->len, sizeof *sorted), values->items, values->len * sizeof *sorted);
    values_sort(sorted, values->len);
    bool found = false;
    for (size_t i = 1; i < values->len && !found; i++)
        found = sorted[i].kind < VALUE_TEXT && value_equal(sorted[i - 1], sorted[i]);
    free(sorted);
    return found;
}

/* 3.1 and 3.10 are two cells, so they must not be one value to a sort, a group or a join. */
static const struct value *column_of_axis(struct arena *arena, const struct values *values)
{
    if (!has_equal_numbers(values))
        return values->items;
    struct value *texts = ARENA_ARRAY(arena, struct value, values->len);
    for (size_t i = 0; i < values->len; i++)
        if (values->items[i].kind != VALUE_NULL)
            texts[i] = value_text(value_string(arena, values->items[i]));
    return texts;
}

void layout_init(struct layout *layout, struct arena *arena, const struct graph *graph)
{
    const struct recipe *recipe = graph->recipe;
    *layout = (struct layout){.graph = graph,
                              .targets = ARENA_ARRAY(arena, struct target_layout, recipe->targets.len),
                              .axis_values = ARENA_ARRAY(arena, const struct value *, recipe->axes.len)};
    list_targets(layout, arena);
    layout->axis_counts = ARENA_ARRAY(arena, size_t, recipe->axes.len);
    for (size_t i = 0; i < recipe->axes.len; i++) {
        layout->axis_values[i] = column_of_axis(arena, &graph->axis_values[i]);
        layout->axis_counts[i] = graph->axis_values[i].len;
    }
    place_values(layout, arena);
}

bool layout_takes(const struct layout *layout, const char *name)
{
    VEC_EACH (axis, &layout->graph->recipe->axes)
        if (strcasecmp(axis->name, name) == 0)
            return true;
    VEC_EACH (value, &layout->values)
        if (strcasecmp(value->name, name) == 0)
            return true;
    VEC_EACH (param, &layout->graph->recipe->params)
        if (text_equal(param->name, name))
            return true;
    return false;
}

void layout_add_axes(const struct layout *layout, axis_set axes, struct arena *arena, struct sheet *sheet)
{
    const struct recipe *recipe = layout->graph->recipe;
    for (uint32_t i = 0; i < recipe->axes.len; i++)
        if (axes >> i & 1)
            sheet_add_column(arena, sheet,
                             (struct column){.name = recipe->axes.items[i].name, .role = COLUMN_AXIS, .number = i});
}

struct value *layout_put_axes(const struct layout *layout, axis_set axes, const struct cell *cell, struct value *at)
{
    for (uint32_t i = 0; i < layout->graph->recipe->axes.len; i++) {
        bool is_known = cell->axes >> i & 1 && cell->choices[i] < layout->axis_counts[i];
        if (axes >> i & 1)
            *at++ = is_known ? layout->axis_values[i][cell->choices[i]] : graph_axis_value(layout->graph, cell, i);
    }
    return at;
}

void layout_add_outcome(struct arena *arena, struct sheet *sheet)
{
    sheet_add_column(arena, sheet, (struct column){.name = "status", .role = COLUMN_STATUS});
    sheet_add_column(arena, sheet, (struct column){.name = "reason", .role = COLUMN_REASON});
    sheet_add_column(arena, sheet, (struct column){.name = "returncode", .role = COLUMN_RETURNCODE});
    sheet_add_column(arena, sheet, (struct column){.name = "seconds", .role = COLUMN_COST});
}

struct value *layout_put_outcome(const struct outcome *outcome, struct value seconds, struct value *at)
{
    *at++ = value_text(outcome->status);
    *at++ = value_text(outcome->reason);
    *at++ = outcome_has_run(outcome) ? value_int(outcome->result->returncode) : value_null();
    *at++ = seconds;
    return at;
}

void layout_add_stale(struct arena *arena, struct sheet *sheet)
{
    sheet_add_column(arena, sheet, (struct column){.name = "stale", .role = COLUMN_STALE});
}

struct value layout_cell_name(const struct cell *cell)
{
    return cell->name[0] ? value_text(cell->name) : value_null();
}

struct value layout_seconds(double seconds)
{
    return value_float(round(seconds * 1e6) / 1e6);
}

struct value layout_job_value(const struct results *results, uint32_t job, size_t number)
{
    const struct result *result = results->outcomes[job].result;
    if (!result)
        return value_null();
    const char *name = graph_target(results->layout.graph, job)->read->values.items[number].name;
    struct value values = result->values;
    if (values.kind == VALUE_MAP && number < values.len && text_equal(values.fields[number].name, name))
        return values.fields[number].value;
    return value_get(values, name);
}
