#include "run/ready.h"

#include "base/text.h"
#include "run/folders.h"
#include "run/job_steps.h"
#include "run/put_back.h"
#include "run/signals.h"
#include "search/rounds.h"
#include "worker/host.h"

struct ready_job {
    uint32_t first_waiter, next_waiter; /* the units that wait for this job, as a list through their first jobs */
    enum settled_by if_fresh, settled_by;
};

struct ready {
    VEC(struct ready_job) jobs;
    struct ids settled_tails; /* for each group, how many of its last jobs are known to be settled */
    struct ids woken;         /* units to look at again */
    struct ids late;          /* units that wait for the search to stop */
    VEC(bool) cell_told;
    struct ids late_cells; /* their own jobs are settled, but not all that their rows show */
    bool reopened;         /* a service, whose values are in the rows of cells that were settled before */
    struct host host;
};

static void fit_graph(struct ready *ready, const struct graph *graph, struct arena *arena)
{
    while (ready->jobs.len < graph->jobs.len)
        VEC_ADD(arena, &ready->jobs, {NO_ID, NO_ID, SETTLED_FRESH, SETTLED_UNRUN});
    while (ready->settled_tails.len < graph->groups.len)
        VEC_ADD(arena, &ready->settled_tails, 0);
    while (ready->cell_told.len < graph->cells.len)
        VEC_ADD(arena, &ready->cell_told, false);
}

struct ready *ready_new(struct run *run)
{
    struct ready *ready = ARENA_NEW(&run->arena, struct ready);
    ready->jobs.cap = run->graph->jobs.cap;
    ready->jobs.items = arena_alloc(&run->arena, ready->jobs.cap * sizeof *ready->jobs.items);
    fit_graph(ready, run->graph, &run->arena);
    host_name(&ready->host);
    return ready;
}

void ready_wake(struct run *run, uint32_t job)
{
    VEC_ADD(&run->arena, &run->ready->woken, job);
}

void ready_follow_graph(struct run *run, const struct ids *reopened)
{
    run->ready->settled_tails.len = 0;
    fit_graph(run->ready, run->graph, &run->arena);
    VEC_EACH (job, reopened)
        run->ready->cell_told.items[run->graph->jobs.items[*job].cell] = false;
}

void ready_wake_late(struct run *run)
{
    VEC_EACH (job, &run->ready->late)
        ready_wake(run, *job);
    run->ready->late.len = 0;
}

bool ready_has_woken(const struct run *run)
{
    return run->ready->woken.len > 0;
}

void ready_note_work(struct run *run, uint32_t job, enum settled_by how)
{
    struct ready_job *state = &run->ready->jobs.items[job];
    if (state->if_fresh == SETTLED_FRESH || how == SETTLED_RAN)
        state->if_fresh = how;
}

static void tell_cell(struct run *run, uint32_t cell)
{
    run->ready->cell_told.items[cell] = true;
    run->observer->cell_settled(run->observer->context, cell);
}

static bool own_jobs_are_settled(const struct run *run, uint32_t cell)
{
    struct ids jobs = graph_group(run->graph, run->graph->cells.items[cell].jobs);
    while (jobs.len && plan_outcomes(run->plan)[jobs.items[jobs.len - 1]].settled)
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
    if (run->ready->cell_told.items[cell] || !own_jobs_are_settled(run, cell))
        return;
    if (results_cell_is_settled(run->results, cell))
        tell_cell(run, cell);
    else
        VEC_ADD(&run->arena, &run->ready->late_cells, cell);
}

void ready_tell_cells(struct run *run, bool all)
{
    for (uint32_t cell = 0; all && cell < run->graph->cells.len; cell++)
        check_cell(run, cell);
    size_t kept = 0;
    VEC_EACH (cell, &run->ready->late_cells) {
        if (results_cell_is_settled(run->results, *cell)) {
            write_cell(run, *cell);
            tell_cell(run, *cell);
        } else {
            run->ready->late_cells.items[kept++] = *cell;
        }
    }
    run->ready->late_cells.len = kept;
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

static void add_to_summary(struct run *run, uint32_t job, enum settled_by how, int amount)
{
    struct run_summary *summary = run->summary;
    size_t *counts[] = {[SETTLED_FRESH] = &summary->fresh,
                        [SETTLED_RESTORED] = &summary->restored,
                        [SETTLED_REREAD] = &summary->reread,
                        [SETTLED_RAN] = &summary->ran,
                        [SETTLED_UNRUN] = NULL};
    if (plan_outcomes(run->plan)[job].selected && counts[how])
        *counts[how] += (size_t)amount;
}

static void count(struct run *run, uint32_t job, enum settled_by how)
{
    const struct outcome *outcome = &plan_outcomes(run->plan)[job];
    struct run_summary *summary = run->summary;
    add_to_summary(run, job, how, 1);
    run->ready->jobs.items[job].settled_by = how;
    const struct result *result = outcome->result;
    if (result && result->ran && !summary->other_host && !text_equal(result->host, run->ready->host.name) &&
        !graph_is_submitted(run->graph, job))
        summary->other_host = result->host;
    run->news |= how != SETTLED_FRESH;
}

/* In the order in which they came, since the first repetition to be considered runs the warm-up. */
static void wake_waiters(struct run *run, uint32_t job)
{
    struct ids *woken = &run->ready->woken;
    size_t low = woken->len;
    for (uint32_t waiter = run->ready->jobs.items[job].first_waiter; waiter != NO_ID;
         waiter = run->ready->jobs.items[waiter].next_waiter)
        ready_wake(run, waiter);
    run->ready->jobs.items[job].first_waiter = NO_ID;
    for (size_t high = woken->len; low + 1 < high; low++, high--) {
        uint32_t last = woken->items[high - 1];
        woken->items[high - 1] = woken->items[low];
        woken->items[low] = last;
    }
}

void ready_settle(struct run *run, uint32_t job, struct job_scope *scope, enum settled_by how, struct arena *arena)
{
    plan_settle(run->plan, job);
    if (how == SETTLED_RAN && rounds_search(run->plan))
        rounds_search(run->plan)->ran[job] = true;
    publish(run, job, scope, arena);
    count(run, job, how);
    run->observer->job_settled(run->observer->context, job, how);
    wake_waiters(run, job);
    uint32_t cell = run->graph->jobs.items[job].cell;
    if (run->planned && own_jobs_are_settled(run, cell)) {
        write_cell(run, cell);
        check_cell(run, cell);
    }
}

void ready_reopen(struct run *run, uint32_t job)
{
    if (plan_outcomes(run->plan)[job].settled) {
        add_to_summary(run, job, run->ready->jobs.items[job].settled_by, -1);
        run->observer->job_reopened(run->observer->context, job);
        run->ready->reopened = true;
    }
    plan_reopen(run->plan, job);
}

bool ready_has_run(const struct run *run, uint32_t job)
{
    return run->ready->jobs.items[job].settled_by == SETTLED_RAN;
}

void ready_put_back(struct run *run, uint32_t job)
{
    struct ids unit = graph_unit(run->graph, &job);
    VEC_EACH (member, &unit) {
        ready_reopen(run, *member);
        plan_put_back(run->plan, *member);
    }
    VEC_EACH (tail, &run->ready->settled_tails)
        *tail = 0;
    ready_wake(run, unit.items[0]);
}

void ready_wait_for(struct run *run, uint32_t job, uint32_t awaited)
{
    run->ready->jobs.items[job].next_waiter = run->ready->jobs.items[awaited].first_waiter;
    run->ready->jobs.items[awaited].first_waiter = job;
}

/* One that an earlier run gave to Slurm may have a result by now. */
bool ready_settle_services(struct run *run)
{
    struct arena arena = {0};
    struct ids left = {0};
    for (uint32_t job = 0; run->graph->recipe->has_services && job < run->graph->jobs.len; job++) {
        struct decision decision;
        struct error ignored;
        if (!graph_target(run->graph, job)->serves || plan_outcomes(run->plan)[job].settled ||
            plan_state(run->plan, job) != JOB_RUN)
            continue;
        VEC_ADD(&arena, &left, job);
        if (plan_decide(run->plan, job, &arena, &decision, &ignored) && decision.items[0].state == JOB_FRESH)
            plan_conclude(run->plan, &decision, &arena);
    }
    plan_conclude_services(run->plan);
    VEC_EACH (job, &left)
        ready_settle(run, *job, NULL, plan_state(run->plan, *job) == JOB_FRESH ? SETTLED_FRESH : SETTLED_UNRUN, &arena);
    arena_release(&arena);
    return left.len > 0;
}

void ready_give_up(struct run *run, uint32_t job, enum job_state state, const char *reason)
{
    struct arena arena = {0};
    struct ids unit = graph_unit(run->graph, &job);
    VEC_EACH (member, &unit) {
        if (plan_state(run->plan, *member) != JOB_SKIPPED && plan_state(run->plan, *member) != JOB_UNCHOSEN)
            plan_leave(run->plan, *member, state, reason);
        ready_settle(run, *member, NULL, SETTLED_UNRUN, &arena);
    }
    arena_release(&arena);
}

void ready_fail(struct run *run, uint32_t job, enum job_state state, const struct error *error)
{
    struct arena arena = {0};
    if (error->kind == ERROR_SYSTEM) {
        run_fail(run, error);
        ready_give_up(run, job, JOB_WAITING, NULL);
    } else {
        ready_give_up(run, job, state, error_line(error, &arena));
    }
    arena_release(&arena);
}

/* The last job of a group tends to end last, so whoever waits for that one is seldom woken in vain. */
static uint32_t last_unsettled(struct run *run, uint32_t group)
{
    struct ids jobs = graph_group(run->graph, group);
    uint32_t *tail = &run->ready->settled_tails.items[group];
    while (*tail < jobs.len && plan_outcomes(run->plan)[jobs.items[jobs.len - 1 - *tail]].settled)
        ++*tail;
    return *tail < jobs.len ? jobs.items[jobs.len - 1 - *tail] : NO_ID;
}

/* A service that has to run starts only for its clients, so they wait just until that is known. */
static uint32_t undecided_service(const struct run *run, uint32_t group)
{
    struct ids services = graph_group(run->graph, group);
    VEC_EACH (service, &services)
        if (!plan_outcomes(run->plan)[*service].settled && plan_state(run->plan, *service) != JOB_RUN)
            return *service;
    return NO_ID;
}

static bool must_wait(struct run *run, uint32_t job, struct ids unit)
{
    VEC_EACH (member, &unit) {
        for (size_t need = 0; need < graph_target(run->graph, *member)->needs.len; need++) {
            uint32_t group = graph_needed(run->graph, *member, need);
            bool serves = graph_target(run->graph, *member)->needs.items[need].serves;
            uint32_t awaited = serves ? undecided_service(run, group) : last_unsettled(run, group);
            if (awaited != NO_ID) {
                ready_wait_for(run, job, awaited);
                return true;
            }
        }
        struct ruling ruling = plan_ruling(run->plan, *member);
        if (ruling.kind != RULING_WAIT)
            continue;
        if (ruling.job == NO_ID)
            VEC_ADD(&run->arena, &run->ready->late, job);
        else
            ready_wait_for(run, job, ruling.job);
        return true;
    }
    return false;
}

/* In the first pass, for a job that is not current: finds its mistakes now, and withdraws what it had published. */
static bool look_ahead(struct run *run, struct ids unit, struct arena *arena, struct error *error)
{
    run->news = true;
    VEC_EACH (member, &unit) {
        bool is_spare = plan_outcomes(run->plan)[*member].absent && run->graph->jobs.items[*member].rep > 1;
        if (!run->planned && !is_spare && !plan_check_ahead(run->plan, *member, arena, error))
            return false;
        if (plan_state(run->plan, *member) != JOB_FRESH)
            publish(run, *member, NULL, arena);
    }
    return true;
}

static bool offer(struct run *run, const struct decision *decision, struct arena *arena, struct error *error)
{
    struct demand demand = {0};
    VEC_EACH (member, decision)
        run->observer->job_queued(run->observer->context, member->job);
    return job_demand(run, decision, arena, &demand, error) && run_offer(run, decision, &demand, arena, error);
}

/* Detaching settles the jobs in Slurm's queue, and so wakes those that their results may yet prune. */
static bool may_start(const struct run *run, uint32_t job)
{
    return !run->stopping && !(run->summary->detached && graph_target(run->graph, job)->prunes.len);
}

static bool has_work(const struct run *run, const struct decision *decision)
{
    VEC_EACH (member, decision)
        if (member->state == JOB_REREAD || (member->state == JOB_RUN && plan_outcomes(run->plan)[member->job].selected))
            return may_start(run, member->job);
    return false;
}

static bool consider(struct run *run, uint32_t job, struct arena *arena, struct error *error)
{
    struct ids unit = graph_unit(run->graph, &job);
    if (must_wait(run, job, unit))
        return run->planned || look_ahead(run, unit, arena, error);
    struct decision decision;
    bool restored;
    /* The first pass waits for its stamps, so that a fresh job is never taken for pending. */
    plan_stamps(run->plan)->in_background = run->planned;
    bool decided = folders_decide(run->plan, job, arena, &decision, &restored, error);
    plan_stamps(run->plan)->in_background = false;
    if (!decided)
        return false;
    if (decision_awaits(&decision))
        return run_offer(run, &decision, NULL, arena, error);
    VEC_EACH (member, &decision) {
        if (!run->planned && !folders_note_checked(run->plan, member, arena, error))
            return false;
        if (restored)
            run->ready->jobs.items[member->job].if_fresh = SETTLED_RESTORED;
        /* The signal may be what made its stamp fail. */
        if (member->state == JOB_BLOCKED && signals_received())
            member->state = JOB_WAITING;
    }
    plan_conclude(run->plan, &decision, arena);
    if (graph_target(run->graph, job)->serves && decision.items[0].state == JOB_RUN) {
        wake_waiters(run, job);
        return run->planned || plan_check_ahead(run->plan, job, arena, error);
    }
    if (has_work(run, &decision))
        return look_ahead(run, unit, arena, error) &&
               (put_back_hold(run, &decision, arena) || job_waits_for_warmup(run, &decision) ||
                offer(run, &decision, arena, error));
    VEC_EACH (member, &decision)
        ready_settle(run, member->job, member->resolved.scope,
                     member->state == JOB_FRESH ? run->ready->jobs.items[member->job].if_fresh : SETTLED_UNRUN, arena);
    return true;
}

void ready_consider(struct run *run, uint32_t job, struct arena *arena)
{
    struct error error;
    if (consider(run, job, arena, &error))
        return;
    if (run->planned || error.kind == ERROR_SYSTEM)
        ready_fail(run, job, JOB_BLOCKED, &error);
    else
        run_fail(run, &error);
}

void ready_advance(struct run *run)
{
    if (!run->ready->woken.len)
        return;
    struct arena arena = {0};
    for (size_t i = 0; i < run->ready->woken.len; i++, arena_reset(&arena))
        ready_consider(run, run->ready->woken.items[i], &arena);
    run->ready->woken.len = 0;
    arena_release(&arena);
}

void ready_recheck(struct run *run)
{
    struct error error;
    const struct graph *graph = run->graph;
    const struct outcome *outcomes = plan_outcomes(run->plan);
    bool *had_result = xcalloc(graph->jobs.len, sizeof *had_result);
    for (size_t job = 0; job < graph->jobs.len; job++)
        had_result[job] = outcomes[job].result != NULL;
    if (!plan_recheck(run->plan, &run->summary->outdated, &error) ||
        ((run->summary->outdated || run->ready->reopened) && !run_refresh(run->plan, run->results, &error)))
        run_fail(run, &error);
    for (size_t job = 0; run->summary->outdated && job < graph->jobs.len; job++)
        if (had_result[job] && !outcomes[job].result)
            run->ready->cell_told.items[graph->jobs.items[job].cell] = false;
    if (run->summary->outdated)
        ready_tell_cells(run, true);
    free(had_result);
}
