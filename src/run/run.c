#include "run/run.h"

#include "base/clock.h"
#include "run/folders.h"
#include "run/signals.h"
#include "run/slurm.h"
#include "run/task.h"
#include "store/index.h"

#include <math.h>
#include <poll.h>
#include <sys/wait.h>

static const double CHECKPOINT_LEAST_SECONDS = 1, CHECKPOINT_SHARE = 0.05, HURRY_SECONDS = 2;

/* On the steady clock. */
struct timers {
    double retry, tick, checkpoint, abandon;
    int signals_seen;
};

static void announce_wait(struct run *run, struct queue *queue, const char *what)
{
    uint32_t job = what ? queue_first(queue) : NO_ID;
    if (queue->announced == job)
        return;
    if (queue->announced != NO_ID)
        run->observer->job_waits(run->observer->context, queue->announced, NULL);
    if (job != NO_ID)
        run->observer->job_waits(run->observer->context, job, what);
    queue->announced = job;
}

static uint32_t pop(struct run *run, struct queue *queue)
{
    announce_wait(run, queue, NULL);
    return queues_pop(&run->queues, queue);
}

/* A job stays announced while its guard is asked again, so that a long wait is told of once. */
static void start(struct run *run, struct task *task, struct queue *queue)
{
    bool guarded = task->claim.guards.len > 0;
    task_start(run, task, guarded ? queues_pop(&run->queues, queue) : pop(run, queue));
}

/* Starts or blocks the first job that can be. False if there is none. */
static bool dispatch_one(struct run *run, struct timers *timers)
{
    struct queue *queue = queues_next(&run->queues, 0);
    struct task *task = queue ? task_idle(run) : NULL;
    stock_begin_pass(run->stock);
    for (; task && queue; queue = queues_next(&run->queues, queue_first(queue) + 1), arena_reset(&task->arena)) {
        struct refusal refusal;
        enum claim_result result = stock_claim(run->stock, &queue->demand, &task->arena, &task->claim, &refusal);
        if (result == CLAIM_TAKEN && queue->demand.exclusive && run->busy) {
            stock_release(run->stock, &task->claim);
            return false;
        }
        if (result == CLAIM_TAKEN)
            start(run, task, queue);
        else if (result == CLAIM_BLOCKED)
            flow_give_up(run, pop(run, queue), JOB_BLOCKED, refusal.why);
        else if (result == CLAIM_OUTSIDE)
            announce_wait(run, queue, refusal.why);
        else if (queue->demand.exclusive && !isfinite(timers->retry))
            return false;
        if (result == CLAIM_TAKEN || result == CLAIM_BLOCKED)
            return true;
        timers->retry = fmin(timers->retry, refusal.retry_at);
    }
    return false;
}

static void dispatch(struct run *run, struct timers *timers)
{
    do {
        flow_advance(run);
        timers->retry = INFINITY;
    } while (!run->stopping && !run->exclusive && run->busy < run->slots && !signals_received() &&
             dispatch_one(run, timers));
    for (struct queue *queue; run->stopping && (queue = queues_next(&run->queues, 0)); flow_advance(run))
        flow_give_up(run, pop(run, queue), JOB_WAITING, NULL);
}

static void heed_signals(struct run *run, struct timers *timers)
{
    int count = signals_count();
    if (count == timers->signals_seen)
        return;
    timers->signals_seen = count;
    run_stop(run, NULL);
    if (count == 1 && run->busy)
        run_notice(run, "ending the running jobs; interrupt again to kill them at once");
    if (count > 1)
        timers->abandon = clock_steady() + HURRY_SECONDS;
    VEC_EACH (task, &run->tasks)
        if ((*task)->busy)
            worker_cancel(&(*task)->worker, count > 1);
}

static bool has_work(const struct run *run)
{
    return run->busy || run->queues.jobs || (run->slurm && slurm_is_busy(run));
}

static bool checkpoint_is_wanted(const struct run *run)
{
    return run->news && !run->exclusive && !run->stopping && has_work(run);
}

static void checkpoint(struct run *run, struct timers *timers)
{
    double start = clock_steady();
    if (!checkpoint_is_wanted(run) || start < timers->checkpoint)
        return;
    struct error error;
    run->news = false;
    flow_tell_cells(run, false);
    if (!run->observer->checkpoint(run->observer->context, &error) ||
        !index_flush(run->plan->store->index, false, &error))
        run_fail(run, &error);
    double end = clock_steady();
    timers->checkpoint = end + fmax(CHECKPOINT_LEAST_SECONDS, (end - start) / CHECKPOINT_SHARE);
}

static void wait_for_events(struct run *run, struct timers *timers)
{
    size_t count = run->tasks.len;
    struct pollfd *events = xcalloc(count + 1, sizeof *events);
    for (size_t i = 0; i < count; i++)
        events[i] = (struct pollfd){run->tasks.items[i]->busy ? run->tasks.items[i]->worker.socket : -1, POLLIN, 0};
    events[count] = (struct pollfd){signals_descriptor(), POLLIN, 0};
    double deadline = fmin(fmin(timers->retry, timers->tick), timers->abandon);
    deadline = run->slurm ? fmin(deadline, slurm_deadline(run)) : deadline;
    poll(events, count + 1,
         clock_poll_timeout(checkpoint_is_wanted(run) ? fmin(deadline, timers->checkpoint) : deadline));
    if (events[count].revents)
        signals_drain();
    double now = clock_steady();
    for (size_t i = 0; i < count; i++) {
        if (events[i].revents)
            task_listen(run, run->tasks.items[i]);
        else if (run->tasks.items[i]->busy && now >= timers->abandon)
            task_abandon(run, run->tasks.items[i]);
    }
    if (now >= timers->tick || (events[count].revents && isfinite(timers->tick))) {
        run->observer->tick(run->observer->context);
        timers->tick = now + run->observer->tick_seconds;
    }
    free(events);
}

/* No report is written during an exclusive job, so the stale numbers must be gone from them before the first. */
static double first_checkpoint(const struct run *run, double now)
{
    VEC_EACH (target, &run->graph->recipe->targets)
        if (target->exclusive)
            return now;
    return now + CHECKPOINT_LEAST_SECONDS;
}

static void loop(struct run *run)
{
    double now = clock_steady();
    struct timers timers = {
        .retry = INFINITY,
        .tick = run->observer->tick_seconds > 0 ? now : INFINITY,
        .checkpoint = first_checkpoint(run, now),
        .abandon = INFINITY,
    };
    for (;;) {
        heed_signals(run, &timers);
        flow_advance(run);
        if (run->slurm)
            slurm_step(run);
        checkpoint(run, &timers);
        dispatch(run, &timers);
        if (!has_work(run) && !run->woken.len)
            return;
        if (signals_count() == timers.signals_seen && !run->woken.len)
            wait_for_events(run, &timers);
    }
}

static bool is_interrupted(void)
{
    return signals_received() != 0;
}

/* In the order of the jobs, so that a cell's files are still in the processor's cache for its next job. A failure of
 * the store leaves the pass to go on, so that the reports still have all that is current. */
static bool consider_all(struct run *run)
{
    struct arena arena = {0};
    bool ok = true;
    for (uint32_t job = 0; ok && job < run->graph->jobs.len; job++, arena_reset(&arena)) {
        if (plan_unit(run->plan, &job).items[0] == job)
            flow_consider(run, job, &arena);
        flow_advance(run);
        ok = !run->failed || run->failure.kind == ERROR_SYSTEM;
    }
    arena_release(&arena);
    return ok;
}

static bool first_pass(struct run *run)
{
    struct error error;
    plan_look(run->plan);
    if (!folders_empty_deleted_cells(run->plan, &error)) {
        run_fail(run, &error);
        /* Those cells' records are still in place, and nothing must run over them. */
        if (error.kind != ERROR_SYSTEM)
            return false;
    }
    if (!consider_all(run))
        return false;
    if (!folders_write_cells(run->plan, run->results, &error))
        run_fail(run, &error);
    run->planned = true;
    flow_tell_cells(run, true);
    run->observer->planned(run->observer->context);
    return true;
}

/* A cell that was told of as settled is told of again if its row has lost a result since. */
static void last_look(struct run *run)
{
    struct error error;
    const struct graph *graph = run->graph;
    bool *had_result = xcalloc(graph->jobs.len, sizeof *had_result);
    for (size_t job = 0; job < graph->jobs.len; job++)
        had_result[job] = run->plan->outcomes[job].result != NULL;
    if (!plan_recheck(run->plan, &run->summary->outdated, &error) ||
        (run->summary->outdated && !run_refresh(run->plan, run->results, &error)))
        run_fail(run, &error);
    for (size_t job = 0; run->summary->outdated && job < graph->jobs.len; job++)
        if (had_result[job] && !run->plan->outcomes[job].result)
            run->cell_told[graph->jobs.items[job].cell] = false;
    if (run->summary->outdated)
        flow_tell_cells(run, true);
    free(had_result);
}

static bool prepare(struct run *run, struct error *error)
{
    const struct graph *graph = run->graph;
    run->stock = stock_new(&run->arena, graph->recipe, error);
    run->queues.arena = &run->arena;
    run->jobs = arena_alloc(&run->arena, graph->jobs.len * sizeof *run->jobs);
    for (size_t job = 0; job < graph->jobs.len; job++)
        run->jobs[job] = (struct job_run){.first_waiter = NO_ID, .next_waiter = NO_ID};
    run->settled_tails = ARENA_ARRAY(&run->arena, uint32_t, graph->groups.len);
    run->streaks = ARENA_ARRAY(&run->arena, struct streak, graph->recipe->targets.len);
    run->cell_told = ARENA_ARRAY(&run->arena, bool, graph->cells.len);
    run->plan->stamps->interrupted = is_interrupted;
    host_name(&run->host);
    /* A shell's `> >(tee log)` makes tee a child of xbench's. */
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        contain_signal(0, NULL, &run->strangers);
    contain_adopt_orphans();
    return run->stock && slurm_open(run, error);
}

bool run_sweep(struct plan *plan, const struct results *results, const struct run_options *options,
               struct run_summary *summary, struct error *error)
{
    *summary = (struct run_summary){0};
    struct run run = {
        .plan = plan,
        .graph = plan->graph,
        .results = results,
        .options = options,
        .observer = &options->observer,
        .summary = summary,
        .slots = options->slots,
    };
    run.failed = !prepare(&run, &run.failure);
    if (!run.failed && first_pass(&run)) {
        loop(&run);
        flow_tell_cells(&run, false);
        if (run.started)
            last_look(&run);
        if (!run.failed)
            folders_vouch_for_cells(plan);
    }
    summary->commit = run.commit ? arena_strdup(plan->arena, run.commit) : NULL;
    summary->dirty = run.dirty;
    if (run.slurm)
        slurm_close(&run);
    tasks_release(&run);
    queues_release(&run.queues);
    map_release(&run.notices);
    VEC_RELEASE(&run.woken);
    VEC_RELEASE(&run.late_cells);
    VEC_RELEASE(&run.strangers);
    arena_release(&run.arena);
    if (run.failed)
        *error = run.failure;
    return !run.failed;
}
