#include "results/job_tables.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "results/layout.h"

#include <strings.h>

enum fact {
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
};

static const struct origin *origin_of(const struct results *results, uint32_t job, struct arena *arena)
{
    const struct outcome *outcome = &results->outcomes[job];
    struct origin origin = {.status = outcome->status,
                            .cell = results->layout.graph->jobs.items[job].cell,
                            .job = job,
                            .failed = !outcome->passed && !text_equal(outcome->status, "pending"),
                            .expected = outcome->expected,
                            .stale = outcome->stale,
                            .left_out = !outcome->selected};
    return arena_copy(arena, &origin, sizeof origin);
}

static struct value *put_outcome(const struct outcome *outcome, struct value *at)
{
    bool ran = outcome->result && outcome->result->ran;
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
    facts[FACT_STARTED] = value_text(arena_strdup(arena, clock_format_moment(result->started).text));
    facts[FACT_HOST] = value_text(result->host);
    facts[FACT_DEVICE] = value_text(result->device);
    if (!result->ran)
        return;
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
    struct result_details details;
    bool ok = plan_details(results->plan, job, &scratch, &details, error);
    if (ok)
        *command = value_copy(arena, value_from_strings(&scratch, &details.argv));
    arena_release(&scratch);
    return ok;
}

/* `kept` has a bit for each fact that has a column. */
static void add_job(const struct results *results, uint32_t job, const struct value *facts, unsigned kept,
                    struct arena *arena, struct sheet *sheet)
{
    const struct layout *layout = &results->layout;
    const struct cell *cell = graph_cell(layout->graph, job);
    struct value *at = sheet_add_row(arena, sheet, origin_of(results, job, arena));
    if (results->has_cell)
        *at++ = layout_cell_name(cell);
    at = put_outcome(&results->outcomes[job], layout_put_axes(layout, ~(axis_set)0, cell, at));
    const uint32_t *places = layout->targets[layout->graph->jobs.items[job].target].values;
    for (size_t i = 0; i < graph_target(layout->graph, job)->read->values.len; i++)
        at[places[i]] = layout_job_value(results, job, i);
    at += layout->values.len;
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (kept >> fact & 1)
            *at++ = facts[fact];
    if (results->stale_column)
        *at = value_bool(results->outcomes[job].stale);
}

static unsigned add_job_columns(const struct results *results, struct arena *arena, struct sheet *sheet)
{
    VEC_EACH (column, &results->cells.columns)
        if (column->role != COLUMN_STALE)
            sheet_add_column(arena, sheet, *column);
    unsigned kept = 0;
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (layout_takes(&results->layout, fact_columns[fact].name))
            continue;
        kept |= 1U << fact;
        sheet_add_column(arena, sheet, fact_columns[fact]);
    }
    if (results->stale_column)
        layout_add_stale(arena, sheet);
    return kept;
}

bool job_table_of_all(const struct results *results, bool with_commands, struct arena *arena, struct sheet *sheet,
                      struct error *error)
{
    const struct graph *graph = results->layout.graph;
    unsigned kept = add_job_columns(results, arena, sheet);
    if (!results->plan)
        return true;
    with_commands &= kept >> FACT_COMMAND & 1;
    sheet_reserve(arena, sheet, graph->jobs.len);
    VEC_EACH (cell, &graph->cells) {
        struct ids jobs = graph_group(graph, cell->jobs);
        VEC_EACH (job, &jobs) {
            struct value facts[FACT_COUNT] = {0};
            find_facts(results, *job, arena, facts);
            if (with_commands && !find_command(results, *job, arena, &facts[FACT_COMMAND], error))
                return false;
            add_job(results, *job, facts, kept, arena, sheet);
        }
    }
    return true;
}

/* A target's table while it is being made. */
struct maker {
    const struct results *results;
    uint32_t number;
    const struct target *target;
    bool has_rep;
    struct arena *arena;
    struct sheet *sheet;
    struct map own; /* the names of its rows' columns */
};

/* Adds a row with its cell, axes, repetition and staleness, and returns the place for the rest. */
static struct value *start_row(const struct maker *maker, const struct origin *origin)
{
    const struct layout *layout = &maker->results->layout;
    const struct cell *cell = &layout->graph->cells.items[origin->cell];
    struct value *at = sheet_add_row(maker->arena, maker->sheet, origin);
    if (maker->results->stale_column)
        at[maker->sheet->columns.len - 1] = value_bool(origin->stale);
    if (maker->results->has_cell)
        *at++ = layout_cell_name(cell);
    at = layout_put_axes(layout, maker->target->axes, cell, at);
    if (maker->has_rep)
        *at++ = value_int(layout->graph->jobs.items[origin->job].rep);
    return at;
}

static void add_own_column(const struct maker *maker, struct column column)
{
    if (strcasecmp(column.name, "stale") == 0)
        column.name = arena_printf(maker->arena, "%s_%s", maker->target->name, column.name);
    column.name = layout_free_name(maker->arena, maker->sheet, maker->target->name, column.name);
    column.role = COLUMN_VALUE;
    sheet_add_column(maker->arena, maker->sheet, column);
}

static void make_from_jobs(const struct maker *maker)
{
    const struct results *results = maker->results;
    const struct read_plan *read = maker->target->read;
    layout_add_outcome(maker->arena, maker->sheet);
    VEC_EACH (value, &read->values)
        add_own_column(maker, (struct column){.name = value->name, .unit = value->unit, .better = value->better});
    if (results->stale_column)
        layout_add_stale(maker->arena, maker->sheet);
    if (!results->plan)
        return;
    VEC_EACH (job, &results->layout.graph->target_jobs[maker->number]) {
        struct value *at = start_row(maker, origin_of(results, *job, maker->arena));
        at = put_outcome(&results->outcomes[*job], at);
        for (size_t i = 0; i < read->values.len; i++)
            at[i] = layout_job_value(results, *job, i);
    }
}

static void note_row_column(struct maker *maker, const char *name)
{
    size_t known = maker->own.keys.len;
    if (map_add(&maker->own, name, strlen(name)) == known)
        add_own_column(maker, (struct column){.name = name});
}

/* Only a pattern tells its columns before a job has passed. */
static bool note_pattern_columns(struct maker *maker)
{
    struct value rows = value_get(maker->target->read->source, "rows"), match = value_get(rows, "match");
    struct error unused;
    const struct pattern *pattern = match.kind == VALUE_TEXT && !value_find(rows, "sql")
                                        ? pattern_compile(maker->arena, match.text, &unused)
                                        : NULL;
    for (size_t group = 1; pattern && group <= pattern_group_count(pattern); group++)
        if (pattern_group_name(pattern, group))
            note_row_column(maker, pattern_group_name(pattern, group));
    return pattern != NULL;
}

static void add_rows(const struct maker *maker, uint32_t job, const struct table *rows)
{
    const struct origin *origin = origin_of(maker->results, job, maker->arena);
    uint32_t *places = ARENA_ARRAY(maker->arena, uint32_t, rows->columns.len);
    for (size_t i = 0; i < rows->columns.len; i++)
        places[i] = map_find(&maker->own, rows->columns.items[i], strlen(rows->columns.items[i]));
    for (size_t row = 0; row < rows->row_count; row++) {
        struct value *at = start_row(maker, origin);
        for (size_t i = 0; i < rows->columns.len; i++)
            at[places[i]] = rows->rows[row][i];
    }
}

static bool make_from_rows(struct maker *maker, struct error *error)
{
    const struct results *results = maker->results;
    struct ids jobs = results->plan ? results->layout.graph->target_jobs[maker->number] : (struct ids){0};
    struct table *given = ARENA_ARRAY(maker->arena, struct table, jobs.len);
    bool known = note_pattern_columns(maker);
    for (size_t i = 0; i < jobs.len; i++) {
        struct result_details details;
        const struct outcome *outcome = &results->outcomes[jobs.items[i]];
        if (!outcome->passed || !outcome->result)
            continue;
        if (!plan_details(results->plan, jobs.items[i], maker->arena, &details, error))
            return false;
        given[i] = details.rows;
        VEC_EACH (name, &given[i].columns)
            note_row_column(maker, *name);
    }
    if (results->stale_column)
        layout_add_stale(maker->arena, maker->sheet);
    for (size_t i = 0; i < jobs.len; i++)
        if (given[i].row_count)
            add_rows(maker, jobs.items[i], &given[i]);
    maker->sheet->open = !known && !maker->own.keys.len && !maker->sheet->table.row_count;
    return true;
}

bool job_table_of_target(const struct results *results, uint32_t target, struct arena *arena, struct sheet *sheet,
                         struct error *error)
{
    struct maker maker = {.results = results,
                          .number = target,
                          .target = &results->layout.graph->recipe->targets.items[target],
                          .has_rep = !layout_takes(&results->layout, "rep"),
                          .arena = arena,
                          .sheet = sheet};
    if (results->has_cell)
        sheet_add_column(arena, sheet, results->cells.columns.items[0]);
    layout_add_axes(&results->layout, maker.target->axes, arena, sheet);
    if (maker.has_rep)
        sheet_add_column(arena, sheet, fact_columns[FACT_REP]);
    if (!maker.target->read->has_rows) {
        make_from_jobs(&maker);
        return true;
    }
    bool ok = make_from_rows(&maker, error);
    map_release(&maker.own);
    return ok;
}
