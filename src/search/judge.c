#include "search/judge.h"

#include "expand/job_scope.h"
#include "plan/plan.h"
#include "recipe/names.h"
#include "store/status.h"
#include "table/stats.h"

#include <math.h>

static enum judgement_kind kind_of(const struct plan *plan, uint32_t job)
{
    const struct outcome *outcome = &plan_outcomes(plan)[job];
    if (!outcome->settled)
        return CELL_UNSETTLED;
    if (plan_state(plan, job) == JOB_UNCHOSEN)
        return CELL_ABSENT;
    if (outcome->cause != NO_ID)
        outcome = &plan_outcomes(plan)[outcome->cause];
    if (outcome->result ? outcome->result->transient || outcome->stale : !status_is(outcome->status, STATUS_SKIPPED))
        return CELL_NO_RESULT;
    return outcome->passed ? CELL_PASSED : CELL_FAILED;
}

static void join(struct judgement *all, struct judgement part)
{
    if (part.kind != CELL_ABSENT && (all->kind == CELL_ABSENT || part.kind > all->kind))
        *all = part;
}

/* From the last, which is the one to wait for; and so that the first failure is the one that stays. */
struct judgement judge_jobs(const struct plan *plan, struct ids jobs)
{
    struct judgement all = {CELL_ABSENT, NO_ID};
    for (size_t i = jobs.len; i-- && all.kind != CELL_UNSETTLED;) {
        enum judgement_kind kind = kind_of(plan, jobs.items[i]);
        struct judgement later = all;
        all = (struct judgement){kind, kind == CELL_PASSED || kind == CELL_ABSENT ? NO_ID : jobs.items[i]};
        join(&all, later);
    }
    return all;
}

static struct ids jobs_in(const struct plan *plan, uint32_t target, uint32_t cell)
{
    return graph_jobs_under(plan_graph(plan), target, &plan_graph(plan)->cells.items[cell]);
}

/* A command that leaves out one of the other targets goes on without it. */
struct judgement judge_cell(const struct plan *plan, const struct goal *goal, uint32_t cell)
{
    struct judgement all = {CELL_ABSENT, NO_ID};
    VEC_EACH (target, &goal->targets)
        join(&all, judge_jobs(plan, jobs_in(plan, *target, cell)));
    for (size_t i = 0; i < goal->others.len && all.kind != CELL_ABSENT; i++) {
        struct ids jobs = jobs_in(plan, goal->others.items[i], cell);
        struct judgement other = judge_jobs(plan, jobs);
        if (other.kind != CELL_NO_RESULT || plan_outcomes(plan)[jobs.items[0]].selected)
            join(&all, other);
    }
    return all;
}

struct goal_scope {
    struct scope scope;
    const struct plan *plan;
    const struct goal *goal;
    uint32_t cell, rep;
    uint32_t job;          /* one of the cell's */
    struct job_scope *own; /* that job's, once a name has needed it */
};

static struct value job_value(const struct outcome *outcome, const char *what)
{
    const struct result *result = outcome->result;
    const struct value *extracted = result ? value_find(result->values, what) : NULL;
    if (extracted)
        return *extracted;
    if (text_equal(what, "status") || text_equal(what, "reason"))
        return value_text(text_equal(what, "status") ? outcome->status : outcome->reason);
    if (!result || !result->ran)
        return value_null();
    const struct field measures[] = {{"returncode", value_int(result->returncode)},
                                     {"seconds", value_float(result->seconds)},
                                     {"user_seconds", value_float(result->user_seconds)},
                                     {"system_seconds", value_float(result->system_seconds)},
                                     {"max_rss_kb", value_int(result->max_rss_kb)}};
    return value_get(value_map(measures, COUNT_OF(measures)), what);
}

/* As in `cells`: the median, unless a repetition did not pass or gave what is no number. */
static struct value target_value(const struct goal_scope *scope, uint32_t target, const char *what, struct arena *arena)
{
    const struct outcome *outcomes = plan_outcomes(scope->plan);
    struct ids jobs = jobs_in(scope->plan, target, scope->cell);
    if (scope->rep && scope->rep <= jobs.len)
        return job_value(&outcomes[jobs.items[scope->rep - 1]], what);
    struct values numbers = {0};
    VEC_EACH (job, &jobs) {
        struct value value = job_value(&outcomes[*job], what);
        if (outcomes[*job].absent)
            continue;
        if (!outcomes[*job].passed)
            return value;
        if (value.kind != VALUE_NULL)
            VEC_ADD(arena, &numbers, value);
    }
    VEC_EACH (value, &numbers)
        if (!value_is_number(*value))
            return *value;
    return stats_median_value(numbers.items, numbers.len);
}

static double median_seconds(const struct plan *plan, struct ids jobs, struct arena *arena)
{
    struct arena_mark mark = arena_mark(arena);
    double *seconds = ARENA_ARRAY(arena, double, jobs.len);
    size_t count = 0;
    VEC_EACH (job, &jobs)
        if (outcome_has_run(&plan_outcomes(plan)[*job]))
            seconds[count++] = plan_outcomes(plan)[*job].result->seconds;
    stats_sort(seconds, count);
    double median = stats_median(seconds, count);
    arena_rewind(arena, mark);
    return median;
}

static bool is_beside_measuring(const struct target *target)
{
    return target->serves || target->follows_best || target->is_late;
}

struct value judge_seconds(const struct plan *plan, uint32_t cell, uint32_t rep, struct arena *arena)
{
    const struct graph *graph = plan_graph(plan);
    struct ids jobs = graph_group(graph, graph->cells.items[cell].jobs), by_median = {0};
    bool measures = false, ran = false;
    for (size_t i = 0; i < jobs.len && !measures; i++)
        measures = !is_beside_measuring(graph_target(graph, jobs.items[i]));
    double sum = 0;
    VEC_EACH (id, &jobs) {
        const struct job *job = &graph->jobs.items[*id];
        const struct target *target = graph_target(graph, *id);
        const struct outcome *outcome = &plan_outcomes(plan)[*id];
        if (!outcome_has_run(outcome) || (measures && is_beside_measuring(target)) ||
            (rep && target->repeat > 1 && job->rep != rep) || ids_contain(&by_median, job->target))
            continue;
        ran = true;
        if (target->repeating && !rep) {
            VEC_ADD(arena, &by_median, job->target);
            sum += median_seconds(plan, jobs_in(plan, job->target, cell), arena);
        } else {
            sum += outcome->result->seconds;
        }
    }
    return ran ? value_float(sum) : value_null();
}

/* As in `cells`, the outcome is that of the first job which did not pass. */
static struct value cell_value(const struct goal_scope *scope, const char *what, struct arena *arena)
{
    const struct graph *graph = plan_graph(scope->plan);
    const struct outcome *outcomes = plan_outcomes(scope->plan);
    if (text_equal(what, "seconds"))
        return judge_seconds(scope->plan, scope->cell, scope->rep, arena);
    uint32_t failed = judge_cell(scope->plan, scope->goal, scope->cell).job;
    if (failed == NO_ID)
        return target_value(scope, graph->jobs.items[scope->job].target, what, arena);
    return job_value(&outcomes[outcomes[failed].cause == NO_ID ? failed : outcomes[failed].cause], what);
}

static bool look_up(struct scope *base, const struct name_use *use, struct arena *arena, struct value *out,
                    struct error *error)
{
    struct goal_scope *scope = (struct goal_scope *)base;
    const struct goal_name *given = goal_find_name(scope->goal, use);
    if (given) {
        *out = given->target == NO_ID ? cell_value(scope, given->what, arena)
                                      : target_value(scope, given->target, given->what, arena);
        return given->use.field || scope_finish_lookup(use, *out, out, error);
    }
    const struct name *name = names_find(scope->goal->scope_names, use->name);
    if (name->kind == NAME_LET && name->reach.flags & (REACH_RESULT | REACH_TARGET))
        return expr_eval(name->formulas.items[0]->expr, base, arena, out, error) &&
               scope_finish_lookup(use, *out, out, error);
    if (!scope->own)
        scope->own = job_scope_new(arena, plan_graph(scope->plan), scope->job);
    return scope->own->scope.lookup(&scope->own->scope, use, arena, out, error);
}

struct value judge_value(const struct plan *plan, const struct goal *goal, uint32_t cell, uint32_t rep,
                         struct arena *arena, struct error *error)
{
    struct goal_scope scope = {{.lookup = look_up, .root = plan_graph(plan)->recipe->root, .orders_by_size = true},
                               plan,
                               goal,
                               cell,
                               rep,
                               NO_ID,
                               NULL};
    for (size_t i = 0; i < goal->leads.len && scope.job == NO_ID; i++) {
        struct ids jobs = jobs_in(plan, goal->leads.items[i], cell);
        scope.job = jobs.len ? jobs.items[0] : NO_ID;
    }
    struct value value;
    if (!expr_eval(goal->expr, &scope.scope, arena, &value, error))
        return value_null();
    if (!value_is_number(value))
        error_set(error, "it is %s", value_kind_name(value.kind));
    return value;
}

double judge_number(const struct plan *plan, const struct goal *goal, uint32_t cell, uint32_t rep)
{
    struct arena arena = {0};
    struct error ignored;
    struct value value = judge_value(plan, goal, cell, rep, &arena, &ignored);
    arena_release(&arena);
    return value_is_number(value) ? value_as_double(value) : NAN;
}

double judge_cost(const struct plan *plan, const struct goal *goal, uint32_t cell)
{
    if (!goal->expr || judge_cell(plan, goal, cell).kind != CELL_PASSED)
        return NAN;
    return goal->is_max ? -judge_number(plan, goal, cell, 0) : judge_number(plan, goal, cell, 0);
}

const char *judge_lack_of_numbers(const struct plan *plan, const struct goal *goal, struct arena *arena)
{
    const struct graph *graph = plan_graph(plan);
    uint32_t passed = NO_ID;
    for (size_t i = 0; goal->expr && i < goal->leads.len; i++) {
        VEC_EACH (job, &graph->target_jobs[goal->leads.items[i]]) {
            uint32_t cell = graph->jobs.items[*job].cell;
            if (graph->jobs.items[*job].rep > 1 || judge_cell(plan, goal, cell).kind != CELL_PASSED)
                continue;
            if (!isnan(judge_number(plan, goal, cell, 0)))
                return NULL;
            passed = cell;
        }
    }
    if (passed == NO_ID)
        return NULL;
    struct error error = {.message = "it is NaN"};
    judge_value(plan, goal, passed, 0, arena, &error);
    return arena_printf(arena, "no cell has a number for '%s': %s", goal->text, error_line(&error, arena));
}
