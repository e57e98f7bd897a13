#include "results/layout.h"

#include "base/text.h"

#include <math.h>
#include <strings.h>

static bool is_subset(axis_set part, axis_set whole)
{
    return (part & ~whole) == 0;
}

/* A target without jobs hides no other, or the table could be left with no row at all. */
static bool is_listed(const struct graph *graph, const struct target *target)
{
    for (size_t i = 0; i < graph->recipe->targets.len && !target->has_own_cell; i++) {
        axis_set other = graph->recipe->targets.items[i].axes;
        if (other != target->axes && is_subset(target->axes, other) && graph->target_jobs[i].len)
            return false;
    }
    return true;
}

static bool share_a_cell(const struct graph *graph, uint32_t a, uint32_t b)
{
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

static bool extracts(const struct target *target, const char *name)
{
    VEC_EACH (value, &target->read->values)
        if (text_equal(value->name, name))
            return true;
    return false;
}

static bool is_contested(const struct layout *layout, uint32_t target, const char *name)
{
    const struct recipe *recipe = layout->graph->recipe;
    for (uint32_t other = 0; other < recipe->targets.len; other++)
        if (other != target && extracts(&recipe->targets.items[other], name) && meet(layout, target, other))
            return true;
    return false;
}

const char *layout_free_name(struct arena *arena, const struct sheet *sheet, const char *target, const char *name)
{
    while (sheet_has_like(sheet, name))
        name = arena_printf(arena, "%s_%s", target, name);
    return name;
}

/* `sources` has, for each column so far, the extracted name that other targets may share it under, or "". */
static uint32_t place_value(struct layout *layout, struct arena *arena, uint32_t target, const struct extracted *value,
                            struct sheet *taken, struct strings *sources)
{
    const char *owner = layout->graph->recipe->targets.items[target].name;
    bool contested = is_contested(layout, target, value->name);
    for (uint32_t i = 0; i < sources->len && !contested; i++)
        if (text_equal(sources->items[i], value->name))
            return i;
    const char *name = contested ? arena_printf(arena, "%s_%s", owner, value->name) : value->name;
    struct column column = {.name = layout_free_name(arena, taken, owner, name),
                            .role = COLUMN_VALUE,
                            .unit = value->unit,
                            .better = value->better,
                            .number = (uint32_t)layout->values.len + 1};
    VEC_ADD(arena, sources, column.name == value->name ? value->name : "");
    VEC_ADD(arena, &layout->values, column);
    sheet_add_column(arena, taken, column);
    return column.number - 1;
}

static void place_values(struct layout *layout, struct arena *arena)
{
    struct sheet taken = {0};
    struct strings sources = {0};
    layout_add_axes(layout, ~(axis_set)0, arena, &taken);
    layout_add_outcome(arena, &taken);
    layout_add_stale(arena, &taken);
    sheet_add_column(arena, &taken, (struct column){.name = "target"});
    for (uint32_t target = 0; target < layout->graph->recipe->targets.len; target++) {
        const struct read_plan *read = layout->graph->recipe->targets.items[target].read;
        uint32_t *numbers = layout->targets[target].values = ARENA_ARRAY(arena, uint32_t, read->values.len);
        for (size_t i = 0; i < read->values.len; i++)
            numbers[i] = place_value(layout, arena, target, &read->values.items[i], &taken, &sources);
        if (read->values.len && !layout->targets[target].listed)
            VEC_ADD(arena, &layout->joined, target);
    }
}

static int compare_values(const void *a, const void *b)
{
    return value_compare(*(const struct value *)a, *(const struct value *)b);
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
    qsort(sorted, values->len, sizeof *sorted, compare_values);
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
    for (size_t i = 0; i < recipe->targets.len; i++)
        layout->targets[i].listed = is_listed(graph, &recipe->targets.items[i]);
    for (size_t i = 0; i < recipe->axes.len; i++)
        layout->axis_values[i] = column_of_axis(arena, &graph->axis_values[i]);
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
    for (size_t i = 0; i < layout->graph->recipe->axes.len; i++)
        if (axes >> i & 1)
            *at++ = cell->axes >> i & 1 ? layout->axis_values[i][cell->choices[i]] : value_null();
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
    *at++ = outcome->result && outcome->result->ran ? value_int(outcome->result->returncode) : value_null();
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
