#include "results/job_tables.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "recipe/compiled.h"
#include "results/layout.h"
#include "store/status.h"

#include <strings.h>

enum job_fact {
    FACT_TARGET,
    FACT_REP,
    FACT_USER,
    FACT_SYSTEM,
    FACT_MEMORY,
    FACT_STARTED,
    FACT_HOST,
    FACT_DEVICE,
    FACT_DIR,
    FACT_COMMAND,
    FACT_OBSERVED,
    FACT_COUNT
};

static const struct column fact_columns[FACT_COUNT] = {
    {.name = "target", .role = COLUMN_TARGET},
    {.name = "rep", .role = COLUMN_REP},
    {.name = "user_seconds", .role = COLUMN_COST},
    {.name = "system_seconds", .role = COLUMN_COST},
    {.name = "max_rss_kb", .role = COLUMN_COST},
    {.name = "started"},
    {.name = "host"},
    {.name = "device"},
    {.name = "dir"},
    {.name = "command", .role = COLUMN_COMMAND},
    {.name = "observed"},
};

static const struct origin *origin_of(const struct results *results, uint32_t job, struct arena *arena)
{
    const struct outcome *outcome = &results->outcomes[job];
    struct origin origin = {.status = outcome->status,
                            .cell = results->layout.graph->jobs.items[job].cell,
                            .job = job,
                            .failed = !outcome->passed && !status_is(outcome->status, STATUS_PENDING),
                            .expected = outcome->expected,
                            .stale = outcome->stale,
                            .left_out = !outcome->selected};
    return arena_copy(arena, &origin, sizeof origin);
}

static struct value *put_outcome(const struct outcome *outcome, struct value *at)
{
    bool ran = outcome_has_run(outcome);
    return layout_put_outcome(outcome, ran ? layout_seconds(outcome->result->seconds) : value_null(), at);
}

static void find_facts(const struct results *results, uint32_t job, struct arena *arena, struct value *facts)
{
    const struct graph *graph = results->layout.graph;
    const struct result *result = results->outcomes[job].result;
    facts[FACT_TARGET] = value_text(graph_target(graph, job)->name);
    facts[FACT_REP] = value_int(graph->jobs.items[job].rep);
    facts[FACT_DIR] = value_text(path_join(arena, graph->recipe->output, graph_job_name(graph, job, arena)));
    if (!result)
        return;
    if (result->started > 0)
        facts[FACT_STARTED] = value_text(arena_strdup(arena, clock_format_moment(result->started).text));
    facts[FACT_HOST] = value_text(result->host);
    facts[FACT_DEVICE] = value_text(result->device);
    if (!result->ran)
        return;
    facts[FACT_OBSERVED] = value_text(observed_extent_name(result->observed));
    facts[FACT_USER] = layout_seconds(result->user_seconds);
    facts[FACT_SYSTEM] = layout_seconds(result->system_seconds);
    facts[FACT_MEMORY] = value_int(result->max_rss_kb);
}

static bool find_command(const struct results *results, uint32_t job, struct arena *arena, struct value *command,
                         struct error *error)
{
    const struct result *result = results->outcomes[job].result;
    if (!result || !result->ran)
        return true;
    struct arena scratch = {0};
    struct record record;
    bool ok = plan_record(results->plan, job, &scratch, &record, error);
    if (ok)
        *command = value_copy(arena, value_from_strings(&scratch, &record.argv));
    arena_release(&scratch);
    return ok;
}

/* `kept` has a bit for each fact that has a column. */
static void add_job(const struct results *results, uint32_t job, const struct value *facts, unsigned kept,
                    bool with_values, struct arena *arena, struct sheet *sheet)
{
    const struct layout *layout = &results->layout;
    const struct cell *cell = graph_cell(layout->graph, job);
    struct value *at = sheet_add_row(arena, sheet, origin_of(results, job, arena));
    if (results->has_cell)
        *at++ = layout_cell_name(cell);
    at = put_outcome(&results->outcomes[job], layout_put_axes(layout, ~(axis_set)0, cell, at));
    const uint32_t *places = layout->targets[layout->graph->jobs.items[job].target].values;
    for (size_t i = 0; with_values && i < graph_target(layout->graph, job)->read->values.len; i++)
        at[places[i]] = layout_job_value(results, job, i);
    at += with_values ? layout->values.len : 0;
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (kept >> fact & 1)
            *at++ = facts[fact];
    if (results->stale_column)
        *at = value_bool(results->outcomes[job].stale);
}

static unsigned add_job_columns(const struct results *results, bool with_values, struct arena *arena,
                                struct sheet *sheet)
{
    VEC_EACH (column, &results->cells.columns)
        if (column->role != COLUMN_STALE && (with_values || column->role != COLUMN_VALUE))
            sheet_add_column(arena, sheet, *column);
    /* A recipe can be older than this column, which would then hide its `let` or its cases' field from a report. */
    const struct name *observed = names_find(results->layout.graph->recipe->keys->names, "observed");
    unsigned kept = 0;
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (layout_takes(&results->layout, fact_columns[fact].name) ||
            (fact == FACT_OBSERVED && observed && observed->kind <= NAME_LET))
            continue;
        kept |= 1U << fact;
        sheet_add_column(arena, sheet, fact_columns[fact]);
    }
    if (results->stale_column)
        layout_add_stale(arena, sheet);
    return kept;
}

bool job_table_of_all(const struct results *results, bool with_commands, bool with_values, struct arena *arena,
                      struct sheet *sheet, struct error *error)
{
    const struct graph *graph = results->layout.graph;
    unsigned kept = add_job_columns(results, with_values, arena, sheet);
    if (!results->plan)
        return true;
    with_commands &= kept >> FACT_COMMAND & 1;
    sheet_reserve(arena, sheet, graph->jobs.len);
    for (size_t nth = 0; nth < graph->cells.len; nth++) {
        struct ids jobs = graph_group(graph, graph->cells.items[graph_nth_cell(graph, nth)].jobs);
        VEC_EACH (job, &jobs) {
            if (results->outcomes[*job].absent)
                continue;
            struct value facts[FACT_COUNT] = {0};
            find_facts(results, *job, arena, facts);
            if (with_commands && !find_command(results, *job, arena, &facts[FACT_COMMAND], error))
                return false;
            add_job(results, *job, facts, kept, with_values, arena, sheet);
        }
    }
    return true;
}

/* A target's table while it is being made. */
struct target_table {
    const struct results *results;
    uint32_t number;
    const struct target *target;
    bool has_rep;
    struct arena *arena;
    struct sheet *sheet;
    struct map own; /* the names of its rows' columns */
};

/* Adds a row with its cell, axes, repetition and staleness, and returns the place for the rest. */
static struct value *start_row(const struct target_table *table, const struct origin *origin)
{
    const struct layout *layout = &table->results->layout;
    const struct cell *cell = &layout->graph->cells.items[origin->cell];
    struct value *at = sheet_add_row(table->arena, table->sheet, origin);
    if (table->results->stale_column)
        at[table->sheet->columns.len - 1] = value_bool(origin->stale);
    if (table->results->has_cell)
        *at++ = layout_cell_name(cell);
    at = layout_put_axes(layout, table->target->axes, cell, at);
    if (table->has_rep)
        *at++ = value_int(layout->graph->jobs.items[origin->job].rep);
    return at;
}

static void add_own_column(const struct target_table *table, struct column column)
{
    if (strcasecmp(column.name, "stale") == 0)
        column.name = arena_printf(table->arena, "%s_%s", table->target->name, column.name);
    column.name = layout_free_name(table->arena, table->sheet, table->target->name, column.name);
    column.role = COLUMN_VALUE;
    sheet_add_column(table->arena, table->sheet, column);
}

static void make_from_jobs(const struct target_table *table)
{
    const struct results *results = table->results;
    const struct rules *read = table->target->read;
    layout_add_outcome(table->arena, table->sheet);
    VEC_EACH (value, &read->values)
        add_own_column(table, (struct column){.name = value->name, .unit = value->unit, .better = value->better});
    if (results->stale_column)
        layout_add_stale(table->arena, table->sheet);
    if (!results->plan)
        return;
    VEC_EACH (job, &results->layout.graph->target_jobs[table->number]) {
        if (results->outcomes[*job].absent)
            continue;
        struct value *at = start_row(table, origin_of(results, *job, table->arena));
        at = put_outcome(&results->outcomes[*job], at);
        for (size_t i = 0; i < read->values.len; i++)
            at[i] = layout_job_value(results, *job, i);
    }
}

static void note_row_column(struct target_table *table, const char *name)
{
    size_t known = table->own.keys.len;
    if (map_add(&table->own, name, strlen(name)) == known)
        add_own_column(table,
                       (struct column){.name = name, .unit = value_get(table->target->read->rows->units, name).text});
}

/* Only a pattern tells its columns before a job has passed. */
static bool note_pattern_columns(struct target_table *table)
{
    struct value rows = value_get(table->target->read->source, "rows"), match = value_get(rows, "match");
    struct error unused;
    const struct pattern *pattern = match.kind == VALUE_TEXT && !value_find(rows, "sql")
                                        ? pattern_compile(table->arena, match.text, &unused)
                                        : NULL;
    for (size_t group = 1; pattern && group <= pattern_group_count(pattern); group++)
        if (pattern_group_name(pattern, group))
            note_row_column(table, pattern_group_name(pattern, group));
    return pattern != NULL;
}

static void add_rows(const struct target_table *table, uint32_t job, const struct table *rows)
{
    const struct origin *origin = origin_of(table->results, job, table->arena);
    uint32_t *places = ARENA_ARRAY(table->arena, uint32_t, rows->columns.len);
    for (size_t i = 0; i < rows->columns.len; i++)
        places[i] = map_find(&table->own, rows->columns.items[i], strlen(rows->columns.items[i]));
    for (size_t row = 0; row < rows->row_count; row++) {
        struct value *at = start_row(table, origin);
        for (size_t i = 0; i < rows->columns.len; i++)
            at[places[i]] = rows->rows[row][i];
    }
}

static bool make_from_rows(struct target_table *table, struct error *error)
{
    const struct results *results = table->results;
    struct ids jobs = results->plan ? results->layout.graph->target_jobs[table->number] : (struct ids){0};
    struct table *given = ARENA_ARRAY(table->arena, struct table, jobs.len);
    bool known = note_pattern_columns(table);
    for (size_t i = 0; i < jobs.len; i++) {
        struct record record;
        const struct outcome *outcome = &results->outcomes[jobs.items[i]];
        if (!outcome->passed || !outcome->result)
            continue;
        if (!plan_record(results->plan, jobs.items[i], table->arena, &record, error))
            return false;
        given[i] = record.rows;
        VEC_EACH (name, &given[i].columns)
            note_row_column(table, *name);
    }
    if (results->stale_column)
        layout_add_stale(table->arena, table->sheet);
    for (size_t i = 0; i < jobs.len; i++)
        if (given[i].row_count)
            add_rows(table, jobs.items[i], &given[i]);
    table->sheet->open = !known && !table->own.keys.len && !table->sheet->table.row_count;
    return true;
}

bool job_table_of_target(const struct results *results, uint32_t target, struct arena *arena, struct sheet *sheet,
                         struct error *error)
{
    struct target_table table = {.results = results,
                                 .number = target,
                                 .target = &results->layout.graph->recipe->targets.items[target],
                                 .has_rep = !layout_takes(&results->layout, "rep"),
                                 .arena = arena,
                                 .sheet = sheet};
    if (results->has_cell)
        sheet_add_column(arena, sheet, results->cells.columns.items[0]);
    layout_add_axes(&results->layout, table.target->axes, arena, sheet);
    if (table.has_rep)
        sheet_add_column(arena, sheet, fact_columns[FACT_REP]);
    if (!table.target->read->rows) {
        make_from_jobs(&table);
        return true;
    }
    bool ok = make_from_rows(&table, error);
    map_release(&table.own);
    return ok;
}
