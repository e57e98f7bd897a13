#include "report/evaluation.h"

#include "base/text.h"
#include "report/ask.h"
#include "report/bindings.h"
#include "report/check.h"
#include "report/compare.h"
#include "report/pivot.h"
#include "report/steps.h"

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

struct strings task_table_names(const struct task *task)
{
    const struct reports *reports = task->evaluation->reports;
    struct strings names = {0};
    VEC_ADD(task->arena, &names, "cells");
    VEC_ADD(task->arena, &names, "jobs");
    VEC_EACH (target, &reports->graph->recipe->targets)
        if (!strings_contain(&names, target->name))
            VEC_ADD(task->arena, &names, target->name);
    for (size_t i = 0; i < task->number; i++)
        if (!strings_contain(&names, reports->items[i].name))
            VEC_ADD(task->arena, &names, reports->items[i].name);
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

static void refuse_table(const struct task *task, struct mention name)
{
    struct strings names = task_table_names(task);
    error_at(task->error, name.at, "unknown table '%s'", name.text);
    error_suggest(task->error, name.text, names.items, names.len);
    VEC_EACH (report, task->evaluation->reports)
        if (text_equal(report->name, name.text))
            error_hint(task->error, "a report sees only the reports before it");
}

const struct sheet *task_table(const struct task *task, struct mention name, bool with_commands)
{
    struct evaluation *evaluation = task->evaluation;
    uint32_t report = task_find_report(task, name.text);
    if (report != NO_ID)
        return table_of_report(task, report, name.at);
    if (!results_has_table(evaluation->results, name.text)) {
        refuse_table(task, name);
        return NULL;
    }
    with_commands &= text_equal(name.text, "jobs");
    VEC_EACH (kept, &evaluation->tables)
        if (text_equal(kept->name, name.text) && (kept->with_commands || !with_commands))
            return kept->sheet;
    struct sheet *sheet = ARENA_NEW(task->arena, struct sheet);
    if (!results_sheet(evaluation->results, name.text, with_commands, task->arena, sheet, task->error)) {
        evaluation->broken = arena_copy(task->arena, task->error, sizeof *task->error);
        return NULL;
    }
    VEC_ADD(task->arena, &evaluation->tables,
            (struct kept_table){arena_strdup(task->arena, name.text), with_commands, sheet});
    return sheet;
}

static bool take_source(const struct task *task, struct sheet *sheet)
{
    if (task->report->sql.text)
        return ask_sql(task, task->report->sql, sheet);
    const struct sheet *source = task_table(task, task->report->from, task->report->uses_commands);
    if (source)
        *sheet = sheet_share(source);
    return source != NULL;
}

static bool reshape(const struct task *task, struct sheet *sheet)
{
    if (task->report->kind == REPORT_PIVOT)
        return pivot_apply(task, sheet);
    return task->report->kind == REPORT_COMPARE ? compare_apply(task, sheet) : step_best(task, sheet);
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
