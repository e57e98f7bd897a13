#include "report/evaluation.h"

#include "base/path.h"
#include "base/text.h"
#include "report/bindings.h"
#include "report/check.h"
#include "report/choose.h"
#include "report/pitfalls.h"
#include "report/steps.h"

#include <strings.h>

void evaluation_start(struct evaluation *evaluation, const struct reports *reports, const struct plan *plan,
                      const struct results *results, struct arena *arena)
{
    *evaluation = (struct evaluation){.reports = reports,
                                      .plan = plan,
                                      .results = results,
                                      .arena = arena,
                                      .made = ARENA_ARRAY(arena, struct made, reports->len)};
}

uint32_t task_find_report(const struct task *task, const char *name)
{
    if (!task->report && results_has_table(task->evaluation->results, name))
        return NO_ID;
    for (uint32_t i = 0; i < task->number; i++)
        if (text_equal(task->evaluation->reports->items[i].name, name))
            return i;
    return NO_ID;
}

bool evaluation_history(const struct evaluation *evaluation, size_t most_rows, struct arena *arena, struct sheet *sheet,
                        struct error *error)
{
    const struct reports *reports = evaluation->reports;
    return reports->history(reports->graph->recipe, results_cell_columns(evaluation->results), most_rows, arena, sheet,
                            error);
}

static const struct map *job_names(struct evaluation *evaluation)
{
    const struct graph *graph = evaluation->reports->graph;
    if (evaluation->job_names)
        return evaluation->job_names;
    evaluation->job_names = ARENA_NEW(evaluation->arena, struct map);
    map_release_with(evaluation->arena, evaluation->job_names);
    for (uint32_t job = 0; job < graph->jobs.len; job++) {
        const char *name = graph_job_name(graph, job, evaluation->arena);
        map_add(evaluation->job_names, name, strlen(name));
    }
    return evaluation->job_names;
}

const char *evaluation_locate(struct evaluation *evaluation, const char *path, struct arena *arena)
{
    const char *name = path_below(evaluation->reports->graph->recipe->output, path);
    for (const char *end = name; end && *end;) {
        end = strchrnul(end + 1, '/');
        uint32_t job = map_find(job_names(evaluation), name, (size_t)(end - name));
        if (job == NO_ID)
            continue;
        if (!plan_outcomes(evaluation->plan)[job].result)
            return arena_printf(arena, "%.*s (no result)%s", (int)(end - path), path, end);
        const char *moved = arena_printf(arena, "%s%s", plan_result_dir(evaluation->plan, job, arena), end);
        return text_equal(moved, path) ? path : moved;
    }
    return path;
}

bool task_names_history(const struct task *task, const char *name)
{
    const struct reports *reports = task->evaluation->reports;
    bool free = text_equal(name, "history");
    for (size_t i = 0; free && i < reports->graph->recipe->targets.len; i++)
        free = strcasecmp(reports->graph->recipe->targets.items[i].name, name) != 0;
    for (size_t i = 0; free && i < task->number; i++)
        free = strcasecmp(reports->items[i].name, name) != 0;
    return free;
}

struct strings task_table_names(const struct task *task)
{
    const struct reports *reports = task->evaluation->reports;
    struct strings names = {0};
    VEC_ADD(task->arena, &names, "cells");
    VEC_ADD(task->arena, &names, "jobs");
    VEC_EACH (target, &reports->graph->recipe->targets)
        if (!text_equal(target->name, "cells") && !text_equal(target->name, "jobs"))
            VEC_ADD(task->arena, &names, target->name);
    if (reports->graph->recipe->search && !strings_contain(&names, "found"))
        VEC_ADD(task->arena, &names, "found");
    for (size_t i = 0; i < task->number; i++)
        if (!strings_contain(&names, reports->items[i].name))
            VEC_ADD(task->arena, &names, reports->items[i].name);
    if (task_names_history(task, "history"))
        VEC_ADD(task->arena, &names, "history");
    return names;
}

const struct made *task_report(const struct task *task, uint32_t number, struct position at)
{
    const char *name = task->evaluation->reports->items[number].name;
    if (results_has_table(task->evaluation->results, name)) {
        error_at(task->error, at, "'%s' is the name of both an earlier report and a table of results", name);
        error_hint(task->error, "give the report another name");
        return NULL;
    }
    const struct made *made = evaluation_report(task->evaluation, number);
    task->made->is_volatile |= made->is_volatile;
    task->made->uses_history |= made->uses_history;
    task->made->is_stale |= made->is_stale;
    if (made->lack)
        task->made->lack = made->lack;
    if (!made->error)
        return made;
    error_at(task->error, at, "the report '%s' could not be made: %s", name, made->error->message);
    return NULL;
}

static const struct sheet *table_of_report(const struct task *task, uint32_t number, struct position at)
{
    const struct made *made = task_report(task, number, at);
    if (!made || made->sheet.columns.len || made->sheet.open)
        return made ? &made->sheet : NULL;
    error_at(task->error, at, "the report '%s' is %s, not a table", task->evaluation->reports->items[number].name,
             value_kind_name(made->value.kind));
    return NULL;
}

bool task_refuse_name(const struct task *task, const char *what, struct mention name, struct strings names)
{
    error_at(task->error, name.at, "unknown %s '%s'", what, name.text);
    error_suggest(task->error, name.text, names.items, names.len);
    VEC_EACH (report, task->evaluation->reports)
        if (text_equal(report->name, name.text))
            error_hint(task->error, "a report sees only the reports before it");
    return false;
}

void task_warn(const struct task *task, struct error *warning)
{
    error_prefix(warning, "report '%s'", task->report->name);
    VEC_ADD(task->arena, &task->made->warnings, error_line(warning, task->arena));
}

static const struct sheet *note_use(const struct task *task, const char *name, const struct sheet *sheet)
{
    if (!sheet->table.row_count)
        task->made->lack = arena_printf(task->arena, "the table '%s' has no rows", name);
    for (size_t row = 0; row < sheet->table.row_count && !task->made->is_stale; row++)
        task->made->is_stale = sheet->origins[row]->stale;
    return sheet;
}

const struct sheet *task_table(const struct task *task, struct mention name, bool with_commands)
{
    struct evaluation *evaluation = task->evaluation;
    uint32_t report = task_find_report(task, name.text);
    if (report != NO_ID)
        return table_of_report(task, report, name.at);
    bool is_history = task_names_history(task, name.text);
    task->made->uses_history |= is_history;
    task->made->is_volatile |= is_history;
    if (!is_history && !results_has_table(evaluation->results, name.text)) {
        task_refuse_name(task, "table", name, task_table_names(task));
        return NULL;
    }
    with_commands &= text_equal(name.text, "jobs");
    VEC_EACH (kept, &evaluation->tables)
        if (text_equal(kept->name, name.text) && (kept->with_commands || !with_commands))
            return note_use(task, name.text, kept->sheet);
    struct sheet *sheet = ARENA_NEW(task->arena, struct sheet);
    if (is_history &&
        !evaluation_history(evaluation, task_is_trial(task) ? 0 : SIZE_MAX, task->arena, sheet, task->error))
        return NULL;
    if (!is_history && !results_sheet(evaluation->results, name.text, with_commands, task->arena, sheet, task->error)) {
        evaluation->broken = arena_copy(task->arena, task->error, sizeof *task->error);
        return NULL;
    }
    VEC_ADD(task->arena, &evaluation->tables,
            (struct cached_table){arena_strdup(task->arena, name.text), with_commands, sheet});
    return note_use(task, name.text, sheet);
}

static bool take_source(const struct task *task, struct sheet *sheet)
{
    if (task->report->sql.text)
        return query_sql(task, task->report->sql, sheet);
    const struct sheet *source = task_table(task, task->report->from, task->report->uses_commands);
    if (source)
        *sheet = sheet_share(source);
    return source != NULL;
}

static bool reshape(const struct task *task, struct sheet *sheet)
{
    pitfalls_check_samples(task, sheet);
    if (task->report->kind == REPORT_PIVOT)
        return pivot_apply(task, sheet);
    if (task->report->kind == REPORT_COMPARE)
        return compare_apply(task, sheet);
    return choose_best(task, sheet) && choose_front(task, sheet);
}

static bool make_table(const struct task *task)
{
    struct sheet *sheet = &task->made->sheet;
    if (!take_source(task, sheet) || !step_where(task, sheet) || !reshape(task, sheet) || !step_sort(task, sheet))
        return false;
    if ((uint64_t)task->report->limit < sheet->table.row_count)
        sheet->table.row_count = sheet->table.row_cap = (size_t)task->report->limit;
    if (!check_rows(task, sheet) || !step_columns(task, sheet) || !step_format(task, sheet) || !step_plot(task, sheet))
        return false;
    task->made->uses_commands |= sheet_find_role(sheet, COLUMN_COMMAND) != NO_ID;
    return true;
}

/* A value that is a mapping, or a list of them, serves as a table too. */
static bool make_value(const struct task *task)
{
    struct made *made = task->made;
    struct bindings *bindings = bindings_new(task, NULL);
    if (!bindings_bind(bindings, task->report->value) ||
        (!task_is_trial(task) && !bindings_evaluate(bindings, task->report->value, 0, task->arena, &made->value)))
        return false;
    struct value list = made->value.kind == VALUE_MAP ? value_list(&made->value, 1) : made->value;
    struct table table = {0};
    if (list.kind == VALUE_LIST && table_from_mappings(task->arena, list, &table))
        made->sheet = sheet_of_table(task->arena, &table);
    made->sheet.open = task_is_trial(task) || (list.kind == VALUE_LIST && !list.len);
    return check_value(task);
}

const struct made *evaluation_report(struct evaluation *evaluation, size_t number)
{
    struct made *made = &evaluation->made[number];
    if (made->done)
        return made;
    struct error *error = arena_alloc(evaluation->arena, sizeof *error);
    struct task task = {evaluation, number, &evaluation->reports->items[number], made, evaluation->arena, error};
    made->done = true;
    if (!(task.report->kind == REPORT_VALUE ? make_value(&task) : make_table(&task))) {
        error_locate(error, task.report->at);
        made->error = error;
    }
    return made;
}
