#include "run/state.h"

#include "base/text.h"
#include "plan/needs.h"
#include "run/folders.h"
#include "run/signals.h"
#include "run/slurm.h"

#include <stdio.h>

void run_stop(struct run *run, const char *reason)
{
    run->stopping = true;
    if (reason && !run->summary->stopped)
        run->summary->stopped = arena_strdup(run->plan->arena, reason);
}

void run_fail(struct run *run, const struct error *error)
{
    if (!run->failed)
        run->failure = *error;
    /* Once a job has started, it is too late to say that nothing ran. */
    run->failure.kind = run->started ? ERROR_SYSTEM : run->failure.kind;
    run->failed = run->stopping = true;
}

void run_notice(struct run *run, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct buf line = {0};
    text_add_printable(&line, text, strlen(text));
    size_t given = run->notices.keys.len;
    if (map_intern(&run->notices, &run->arena, line.data, line.len) == given)
        run->observer->notice(run->observer->context, line.data);
    buf_release(&line);
}

static void tell_cell(struct run *run, uint32_t cell)
{
    run->cell_told[cell] = true;
    run->observer->cell_settled(run->observer->context, cell);
}

static bool own_jobs_are_settled(const struct run *run, uint32_t cell)
{
    struct ids jobs = graph_group(run->graph, run->graph->cells.items[cell].jobs);
    while (jobs.len && run->plan->outcomes[jobs.items[jobs.len - 1]].settled)
        jobs.len--;
    return !jobs.len;
}

static void write_cell(struct run *run, uint32_t cell)
{
    struct error error;
    if (!folders_write_cell(run->plan, run->results, cell, false, &error))
        run_fail(run, &error);
}

static void check_cell(struct run *run, uint32_t cell)
{
    if (run->cell_told[cell] || !own_jobs_are_settled(run, cell))
        return;
    if (results_cell_is_settled(run->results, cell))
        tell_cell(run, cell);
    else
        VEC_PUSH(&run->late_cells, cell);
}

void flow_tell_cells(struct run *run, bool all)
{
    for (uint32_t cell = 0; all && cell < run->graph->cells.len; cell++)
        check_cell(run, cell);
    size_t kept = 0;
    VEC_EACH (cell, &run->late_cells) {
        if (results_cell_is_settled(run->results, *cell)) {
            write_cell(run, *cell);
            tell_cell(run, *cell);
        } else {
            run->late_cells.items[kept++] = *cell;
        }
    }
    run->late_cells.len = kept;
}

static void publish(struct run *run, uint32_t job, struct job_scope *scope, struct arena *arena)
{
    struct strings warnings = {0};
    struct error error;
    if (!folders_publish(run->plan, job, scope, arena, &warnings, &error)) {
        if (error.kind == ERROR_SYSTEM || !run->planned)
            run_fail(run, &error);
        else
            run_notice(run, "%s", error_line(&error, arena));
    }
    VEC_EACH (warning, &warnings)
        run_notice(run, "%s", *warning);
}

static void count(struct run *run, uint32_t job, enum settled_by how)
{
    const struct outcome *outcome = &run->plan->outcomes[job];
    struct run_summary *summary = run->summary;
    if (outcome->selected) {
        summary->ran += how == SETTLED_RAN;
        summary->fresh += how == SETTLED_FRESH;
        summary->restored += how == SETTLED_RESTORED;
        summary->reread += how == SETTLED_REREAD;
    }
    const struct result *result = outcome->result;
    if (result && result->ran && !summary->other_host && !text_equal(result->host, run->host.name) &&
        !plan_is_submitted(run->plan, job))
        summary->other_host = result->host;
    run->news |= how != SETTLED_FRESH;
}

void flow_settle(struct run *run, uint32_t job, struct job_scope *scope, enum settled_by how, struct arena *arena)
{
    run->plan->outcomes[job].settled = true;
    publish(run, job, scope, arena);
    count(run, job, how);
    run->observer->job_settled(run->observer->context, job, how);
    for (uint32_t waiter = run->jobs[job].first_waiter; waiter != NO_ID; waiter = run->jobs[waiter].next_waiter)
        VEC_PUSH(&run->woken, waiter);
    run->jobs[job].first_waiter = NO_ID;
    uint32_t cell = run->graph->jobs.items[job].cell;
    if (run->planned && own_jobs_are_settled(run, cell)) {
        write_cell(run, cell);
        check_cell(run, cell);
    }
}

void flow_give_up(struct run *run, uint32_t job, enum job_state state, const char *reason)
{
    struct arena arena = {0};
    struct ids unit = plan_unit(run->plan, &job);
    VEC_EACH (member, &unit) {
        if (run->plan->jobs[*member].state != JOB_SKIPPED)
            plan_leave(run->plan, *member, state, reason);
        flow_settle(run, *member, NULL, SETTLED_UNRUN, &arena);
    }
    arena_release(&arena);
}

/* The last job of a group tends to end last, so whoever waits for that one is seldom woken in vain. */
static uint32_t last_unsettled(struct run *run, uint32_t group)
{
    struct ids jobs = graph_group(run->graph, group);
    uint32_t *tail = &run->settled_tails[group];
    while (*tail < jobs.len && run->plan->outcomes[jobs.items[jobs.len - 1 - *tail]].settled)
        ++*tail;
    return *tail < jobs.len ? jobs.items[jobs.len - 1 - *tail] : NO_ID;
}

static bool must_wait(struct run *run, uint32_t job, struct ids unit)
{
    VEC_EACH (member, &unit) {
        for (size_t need = 0; need < graph_target(run->graph, *member)->needs.len; need++) {
            uint32_t awaited = last_unsettled(run, graph_needed(run->graph, *member, need));
            if (awaited != NO_ID) {
                run->jobs[job].next_waiter = run->jobs[awaited].first_waiter;
                run->jobs[awaited].first_waiter = job;
                return true;
            }
        }
    }
    return false;
}

/* In the first pass, for a job that is not current: finds its mistakes now, and withdraws what it had published. */
static bool look_ahead(struct run *run, struct ids unit, struct arena *arena, struct error *error)
{
    run->news = true;
    VEC_EACH (member, &unit) {
        if (!run->planned && !resolve_ahead(run->plan, *member, arena, error))
            return false;
        if (run->plan->jobs[*member].state != JOB_FRESH)
            publish(run, *member, NULL, arena);
    }
    return true;
}

static bool enqueue(struct run *run, const struct decision *decision, struct arena *arena, struct error *error)
{
    struct demand demand = {0};
    VEC_EACH (member, decision) {
        struct limits limits;
        if (member->state != JOB_RUN)
            continue;
        if (!expand_limits(member->resolved.scope, arena, &limits, error))
            return false;
        VEC_EACH (use, &limits.uses)
            demand_add(&demand, arena, *use);
        demand.exclusive = graph_target(run->graph, member->job)->exclusive;
    }
    bool taken = false;
    if (run->slurm && !slurm_offer(run, decision, &demand, arena, &taken, error))
        return false;
    if (!taken)
        queues_push(&run->queues, &demand, decision->items[0].job);
    return true;
}

static bool has_work(const struct run *run, const struct decision *decision)
{
    VEC_EACH (member, decision)
        if (member->state == JOB_REREAD || (member->state == JOB_RUN && run->plan->outcomes[member->job].selected))
            return !run->stopping;
    return false;
}

static enum settled_by how_settled(const struct run *run, const struct member *member)
{
    const struct job_run *job = &run->jobs[member->job];
    if (member->state != JOB_FRESH)
        return SETTLED_UNRUN;
    return job->restored ? SETTLED_RESTORED : job->reread ? SETTLED_REREAD : SETTLED_FRESH;
}

static bool consider(struct run *run, uint32_t job, struct arena *arena, struct error *error)
{
    struct ids unit = plan_unit(run->plan, &job);
    if (must_wait(run, job, unit))
        return run->planned || look_ahead(run, unit, arena, error);
    struct decision decision;
    bool restored;
    if (!folders_decide(run->plan, job, arena, &decision, &restored, error))
        return false;
    VEC_EACH (member, &decision) {
        run->jobs[member->job].restored |= restored;
        /* The signal may be what made its stamp fail. */
        if (member->state == JOB_BLOCKED && signals_received())
            member->state = JOB_WAITING;
    }
    plan_conclude(run->plan, &decision, arena);
    if (has_work(run, &decision))
        return look_ahead(run, unit, arena, error) && enqueue(run, &decision, arena, error);
    VEC_EACH (member, &decision)
        flow_settle(run, member->job, member->resolved.scope, how_settled(run, member), arena);
    return true;
}

void flow_consider(struct run *run, uint32_t job, struct arena *arena)
{
    struct error error;
    if (consider(run, job, arena, &error))
        return;
    bool fatal = error.kind == ERROR_SYSTEM || !run->planned;
    if (fatal)
        run_fail(run, &error);
    if (run->planned || error.kind == ERROR_SYSTEM)
        flow_give_up(run, job, fatal ? JOB_WAITING : JOB_BLOCKED, fatal ? NULL : error_line(&error, arena));
}

void flow_advance(struct run *run)
{
    if (!run->woken.len)
        return;
    struct arena arena = {0};
    for (size_t i = 0; i < run->woken.len; i++, arena_reset(&arena))
        flow_consider(run, run->woken.items[i], &arena);
    run->woken.len = 0;
    arena_release(&arena);
}
