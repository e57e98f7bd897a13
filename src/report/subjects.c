#include "report/subjects.h"

#include "base/path.h"
#include "base/text.h"

static bool is_table(const struct task *task, const char *name)
{
    return task_find_report(task, name) != NO_ID || results_has_table(task->evaluation->results, name);
}

static bool is_run_field(const char *field)
{
    return field && (text_equal(field, "passed") || text_equal(field, "error"));
}

/* A target or a report may be named `run` too. */
static bool names_run(const struct task *task, const struct name_use *use)
{
    return text_equal(use->name, "run") && (is_run_field(use->field) || !is_table(task, "run"));
}

bool subject_is_named(const struct task *task, const struct name_use *use)
{
    return names_run(task, use) || is_table(task, use->name);
}

/* The target of which the use names a field, or NO_ID. */
static uint32_t named_target(const struct task *task, const struct name_use *use)
{
    return use->field ? recipe_find_target(task->evaluation->reports->graph->recipe, use->name) : NO_ID;
}

static bool check_field(const struct task *task, const struct name_use *use, const struct strings *valid)
{
    if (!use->field || strings_contain(valid, use->field))
        return true;
    error_at(task->error, use->at, "'%s' has no field '%s'", use->name, use->field);
    error_suggest(task->error, use->field, valid->items, valid->len);
    return false;
}

bool subject_check(const struct task *task, const struct name_use *use)
{
    struct strings fields = {0};
    uint32_t target = named_target(task, use), report = task_find_report(task, use->name);
    if (names_run(task, use)) {
        task->made->is_volatile = true;
        VEC_ADD(task->arena, &fields, "passed");
        VEC_ADD(task->arena, &fields, "error");
        return check_field(task, use, &fields);
    }
    if (target == NO_ID)
        return report == NO_ID || task_report(task, report, use->at);
    VEC_ADD(task->arena, &fields, "dir");
    VEC_ADD(task->arena, &fields, "log");
    VEC_ADD(task->arena, &fields, "rows");
    VEC_EACH (value, &task->evaluation->reports->graph->recipe->targets.items[target].read->values)
        VEC_ADD(task->arena, &fields, value->name);
    return check_field(task, use, &fields);
}

/* A job that failed says more than one that was skipped or never reached. */
static const char *job_error(const struct task *task)
{
    const struct graph *graph = task->evaluation->reports->graph;
    const struct outcome *outcomes = plan_outcomes(task->evaluation->plan);
    uint32_t found = NO_ID;
    for (uint32_t job = 0; job < graph->jobs.len; job++) {
        const struct outcome *outcome = &outcomes[job];
        if (!outcome->selected || ((outcome->passed || outcome->expected) && !outcome->stale))
            continue;
        if (outcome->reason && outcome->cause == NO_ID && !text_equal(outcome->status, "pending"))
            return arena_printf(task->arena, "%s: %s", graph_job_name(graph, job, task->arena), outcome->reason);
        found = found == NO_ID ? job : found;
    }
    if (found == NO_ID || outcomes[found].reason)
        return found == NO_ID ? NULL : outcomes[found].reason;
    return arena_printf(task->arena, "%s is %s", graph_job_name(graph, found, task->arena),
                        outcomes[found].stale ? "stale" : outcomes[found].status);
}

static struct value run_value(const struct task *task)
{
    const char *reason = job_error(task);
    for (size_t i = 0; i < task->number && !reason; i++) {
        if (!task->evaluation->reports->items[i].checks.len)
            continue;
        const struct made *made = evaluation_report(task->evaluation, i);
        if (made->error)
            reason = error_line(made->error, task->arena);
        else if (made->failures.len)
            reason = made->failures.items[0];
    }
    struct field fields[] = {{"passed", value_bool(!reason)}, {"error", value_text(reason)}};
    return value_map(arena_copy(task->arena, fields, sizeof fields), COUNT_OF(fields));
}

static struct value job_field(const struct task *task, uint32_t job, const char *field)
{
    const struct graph *graph = task->evaluation->reports->graph;
    if (!text_equal(field, "dir") && !text_equal(field, "log")) {
        const struct result *result = plan_outcomes(task->evaluation->plan)[job].result;
        return result ? value_get(result->values, field) : value_null();
    }
    const char *dir = path_join(task->arena, graph->recipe->output, graph_job_name(graph, job, task->arena));
    return value_text(text_equal(field, "dir") ? dir : path_join(task->arena, dir, "run.log"));
}

/* One value for a target that can have only one job; else a list, of those that passed. */
static struct value target_field(const struct task *task, uint32_t number, const char *field)
{
    const struct graph *graph = task->evaluation->reports->graph;
    const struct target *target = &graph->recipe->targets.items[number];
    const struct ids *jobs = &graph->target_jobs[number];
    if (!target->axes && target->repeat == 1)
        return jobs->len ? job_field(task, jobs->items[0], field) : value_null();
    struct values values = {0};
    VEC_EACH (job, jobs)
        if (plan_outcomes(task->evaluation->plan)[*job].passed)
            VEC_ADD(task->arena, &values, job_field(task, *job, field));
    return value_list(values.items, values.len);
}

bool subject_value(const struct task *task, const struct name_use *use, struct value *out)
{
    if (names_run(task, use))
        return scope_finish_lookup(use, run_value(task), out, task->error);
    uint32_t target = named_target(task, use), report = task_find_report(task, use->name);
    if (target != NO_ID && !text_equal(use->field, "rows")) {
        *out = target_field(task, target, use->field);
        return true;
    }
    if (report != NO_ID && task->evaluation->reports->items[report].kind == REPORT_VALUE) {
        const struct made *made = task_report(task, report, use->at);
        return made && scope_finish_lookup(use, made->value, out, task->error);
    }
    const struct sheet *sheet = task_table(task, (struct mention){use->name, use->at}, true);
    if (!sheet)
        return false;
    *out = table_to_mappings(task->arena, &sheet->table);
    return target != NO_ID || scope_finish_lookup(use, *out, out, task->error);
}
