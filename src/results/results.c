#include "base/text.h"
#include "results/found.h"
#include "results/job_tables.h"
#include "results/layout.h"
#include "search/judge.h"
#include "store/status.h"
#include "table/stats.h"

#include <math.h>

enum { MOST_LISTED_VALUES = 200 };

struct results *results_outline(struct arena *arena, const struct graph *graph)
{
    struct results *results = ARENA_NEW(arena, struct results);
    layout_init(&results->layout, arena, graph);
    results->has_cell = !layout_takes(&results->layout, "cell");
    if (results->has_cell)
        sheet_add_column(arena, &results->cells, (struct column){.name = "cell", .role = COLUMN_CELL});
    layout_add_axes(&results->layout, ~(axis_set)0, arena, &results->cells);
    layout_add_outcome(arena, &results->cells);
    VEC_EACH (value, &results->layout.values)
        sheet_add_column(arena, &results->cells, *value);
    return results;
}

struct results *results_new(struct arena *arena, const struct plan *plan, bool stale_column)
{
    struct results *results = results_outline(arena, plan_graph(plan));
    results->plan = plan;
    results->outcomes = plan_outcomes(plan);
    results->stale_column = stale_column;
    if (stale_column)
        layout_add_stale(arena, &results->cells);
    return results;
}

const struct sheet *results_cell_columns(const struct results *results)
{
    return &results->cells;
}

static struct ids own_jobs(const struct results *results, uint32_t cell)
{
    const struct graph *graph = results->layout.graph;
    return graph_group(graph, graph->cells.items[cell].jobs);
}

/* The jobs of a target that give their values to a cell's row, by repetition. */
static struct ids giving_jobs(const struct results *results, uint32_t target, uint32_t cell)
{
    const struct graph *graph = results->layout.graph;
    struct ids jobs = graph_jobs_under(graph, target, &graph->cells.items[cell]);
    bool of_another_row =
        jobs.len && results->layout.targets[target].listed && graph->jobs.items[jobs.items[0]].cell != cell;
    return of_another_row ? (struct ids){0} : jobs;
}

bool results_has_row(const struct results *results, uint32_t cell)
{
    struct ids jobs = own_jobs(results, cell);
    VEC_EACH (job, &jobs)
        if (results->layout.targets[results->layout.graph->jobs.items[*job].target].listed &&
            !results->outcomes[*job].absent)
            return true;
    return false;
}

/* From the last, which is the least likely to be: a cell is asked about after each of its repetitions. */
static bool are_settled(const struct results *results, struct ids jobs)
{
    while (jobs.len)
        if (!results->outcomes[jobs.items[--jobs.len]].settled)
            return false;
    return true;
}

bool results_cell_is_settled(const struct results *results, uint32_t cell)
{
    if (!are_settled(results, own_jobs(results, cell)))
        return false;
    VEC_EACH (target, &results->layout.joined)
        if (!are_settled(results, giving_jobs(results, *target, cell)))
            return false;
    return true;
}

bool results_cell_is_selected(const struct results *results, uint32_t cell)
{
    struct ids jobs = own_jobs(results, cell);
    VEC_EACH (job, &jobs)
        if (results->outcomes[*job].selected)
            return true;
    return false;
}

static const struct outcome *deciding_outcome(const struct results *results, struct ids jobs)
{
    static const struct outcome nothing = {.status = status_names[STATUS_PENDING], .cause = NO_ID};
    const struct outcome *first = NULL;
    VEC_EACH (job, &jobs) {
        const struct outcome *outcome = &results->outcomes[*job];
        if (outcome->absent)
            continue;
        if (!outcome->passed)
            return outcome->cause == NO_ID ? outcome : &results->outcomes[outcome->cause];
        if (!first || (!outcome_has_run(first) && outcome_has_run(outcome)))
            first = outcome;
    }
    return first ? first : &nothing;
}

const struct outcome *results_outcome(const struct results *results, const struct origin *origin)
{
    if (origin->job != NO_ID)
        return &results->outcomes[origin->job];
    return origin->cell == NO_ID ? NULL : deciding_outcome(results, own_jobs(results, origin->cell));
}

/* What is no number has no median: the first repetition that has such a value gives it. */
static struct value median_of(const struct results *results, struct ids jobs, size_t number, struct arena *arena)
{
    struct arena_mark mark = arena_mark(arena);
    struct value *numbers = arena_alloc(arena, jobs.len * sizeof *numbers), other = value_null();
    size_t count = 0;
    VEC_EACH (job, &jobs) {
        struct value value = layout_job_value(results, *job, number);
        if (value.kind == VALUE_NULL)
            continue;
        if (other.kind == VALUE_NULL && !value_is_number(value))
            other = value;
        numbers[count++] = value;
    }
    struct value median = other.kind == VALUE_NULL ? stats_median_value(numbers, count) : other;
    arena_rewind(arena, mark);
    return median;
}

/* A median of some repetitions would look like one of all. So the first that did not pass stands for them: it has
 * nulls, but for the values that are read on failure. */
static void put_values(const struct results *results, uint32_t target, struct ids jobs, struct arena *arena,
                       struct value *values, struct origin *origin)
{
    uint32_t only = jobs.len == 1 ? jobs.items[0] : NO_ID;
    VEC_EACH (job, &jobs) {
        origin->stale |= results->outcomes[*job].stale;
        if (only == NO_ID && !results->outcomes[*job].passed && !results->outcomes[*job].absent)
            only = *job;
    }
    size_t count = results->layout.graph->recipe->targets.items[target].read->values.len;
    for (size_t i = 0; i < count; i++)
        values[results->layout.targets[target].values[i]] =
            only == NO_ID ? median_of(results, jobs, i, arena) : layout_job_value(results, only, i);
}

static void note_jobs(const struct results *results, struct ids jobs, struct origin *origin)
{
    VEC_EACH (job, &jobs) {
        const struct outcome *outcome = &results->outcomes[*job];
        origin->failed |= !outcome->passed && !status_is(outcome->status, STATUS_PENDING);
        origin->stale |= outcome->stale;
        origin->left_out &= !outcome->selected;
    }
}

void results_fill_row(const struct results *results, uint32_t number, struct arena *arena, struct value *row,
                      struct origin *origin)
{
    const struct layout *layout = &results->layout;
    const struct cell *cell = &layout->graph->cells.items[number];
    struct ids own = own_jobs(results, number);
    const struct outcome *deciding = deciding_outcome(results, own);
    *origin = (struct origin){
        .status = deciding->status, .cell = number, .job = NO_ID, .expected = deciding->expected, .left_out = true};
    if (results->has_cell)
        *row++ = layout_cell_name(cell);
    row = layout_put_axes(layout, ~(axis_set)0, cell, row);
    note_jobs(results, own, origin);
    struct value seconds = judge_seconds(results->plan, number, 0, arena);
    row = layout_put_outcome(deciding, seconds.kind == VALUE_NULL ? seconds : layout_seconds(seconds.number), row);
    for (uint32_t target = 0; target < layout->graph->recipe->targets.len; target++) {
        if (!layout->graph->recipe->targets.items[target].read->values.len)
            continue;
        struct ids jobs = giving_jobs(results, target, number);
        if (jobs.len)
            put_values(results, target, jobs, arena, row, origin);
    }
    if (results->stale_column)
        row[layout->values.len] = value_bool(origin->stale);
}

struct value results_cell_row(const struct results *results, uint32_t cell, struct arena *arena)
{
    const struct strings *names = &results->cells.table.columns;
    struct value *row = ARENA_ARRAY(arena, struct value, names->len);
    struct origin origin;
    results_fill_row(results, cell, arena, row, &origin);
    struct field *fields = arena_alloc(arena, names->len * sizeof *fields);
    for (size_t i = 0; i < names->len; i++)
        fields[i] = (struct field){names->items[i], row[i]};
    return value_map(fields, names->len);
}

static struct sheet cells_sheet(const struct results *results, struct arena *arena)
{
    struct sheet sheet = sheet_share(&results->cells);
    size_t count = results->plan ? results->layout.graph->cells.len : 0;
    sheet_reserve(arena, &sheet, count);
    for (size_t nth = 0; nth < count; nth++) {
        uint32_t cell = graph_nth_cell(results->layout.graph, nth);
        if (!results_has_row(results, cell))
            continue;
        struct origin *origin = arena_alloc(arena, sizeof *origin);
        results_fill_row(results, cell, arena, sheet_add_row(arena, &sheet, origin), origin);
    }
    return sheet;
}

bool results_has_table(const struct results *results, const char *name)
{
    return text_equal(name, "cells") || text_equal(name, "jobs") ||
           (results->layout.graph->recipe->search && text_equal(name, "found")) ||
           recipe_find_target(results->layout.graph->recipe, name) != NO_ID;
}

bool results_job_list(const struct results *results, struct arena *arena, struct sheet *sheet, struct error *error)
{
    *sheet = (struct sheet){0};
    return job_table_of_all(results, false, results->layout.values.len <= MOST_LISTED_VALUES, arena, sheet, error);
}

bool results_sheet(const struct results *results, const char *name, bool with_commands, struct arena *arena,
                   struct sheet *sheet, struct error *error)
{
    *sheet = (struct sheet){0};
    if (text_equal(name, "cells")) {
        *sheet = cells_sheet(results, arena);
        return true;
    }
    if (text_equal(name, "jobs"))
        return job_table_of_all(results, with_commands, true, arena, sheet, error);
    uint32_t target = recipe_find_target(results->layout.graph->recipe, name);
    if (target == NO_ID && results_has_table(results, name)) {
        *sheet = found_table(results, arena);
        return true;
    }
    if (target == NO_ID)
        return FAIL(error, "there is no table '%s'", name);
    return job_table_of_target(results, target, arena, sheet, error);
}

/* Which of the target's values fills the column, or NO_ID. */
static uint32_t value_for(const struct results *results, uint32_t target, const struct column *column)
{
    for (uint32_t i = 0; i < results->layout.graph->recipe->targets.items[target].read->values.len; i++)
        if (results->layout.targets[target].values[i] + 1 == column->number)
            return i;
    return NO_ID;
}

static bool is_extracted(const struct column *column)
{
    return column->role == COLUMN_VALUE && column->number;
}

bool results_gives(const struct results *results, const struct column *column, const struct origin *origin)
{
    return !is_extracted(column) || origin->job == NO_ID ||
           value_for(results, results->layout.graph->jobs.items[origin->job].target, column) != NO_ID;
}

static struct samples samples_of(const struct results *results, struct ids jobs, size_t number, struct arena *arena)
{
    double *items = ARENA_ARRAY(arena, double, jobs.len);
    size_t count = 0;
    VEC_EACH (job, &jobs) {
        struct value value = layout_job_value(results, *job, number);
        bool usable = value_is_number(value) && !isnan(value_as_double(value));
        if (results->outcomes[*job].absent)
            continue;
        if (!results->outcomes[*job].passed || (!usable && value.kind != VALUE_NULL))
            return (struct samples){0};
        if (usable)
            items[count++] = value_as_double(value);
    }
    stats_sort(items, count);
    return (struct samples){items, count};
}

struct samples results_samples(const struct results *results, const struct sheet *sheet, size_t row, size_t column,
                               struct arena *arena)
{
    const struct origin *origin = sheet_origin(sheet, row, column);
    const struct column *about = &sheet->columns.items[column];
    if (origin->samples)
        return *origin->samples;
    if (!is_extracted(about) || origin->job != NO_ID || origin->cell == NO_ID)
        return (struct samples){0};
    VEC_EACH (target, &results->layout.givers.items[about->number - 1]) {
        struct ids jobs = giving_jobs(results, *target, origin->cell);
        if (jobs.len > 1)
            return samples_of(results, jobs, value_for(results, *target, about), arena);
    }
    return (struct samples){0};
}
