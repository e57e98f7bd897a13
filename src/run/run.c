#include "run/run.h"

#include "base/clock.h"
#include "base/text.h"
#include "run/folders.h"
#include "run/growth.h"
#include "run/held.h"
#include "run/job_steps.h"
#include "run/put_back.h"
#include "run/ready.h"
#include "run/signals.h"
#include "store/index.h"

#include <math.h>
#include <stdio.h>

static const double CHECKPOINT_LEAST_SECONDS = 1, CHECKPOINT_SHARE = 0.05;

struct open_executor {
    const struct executor_type *type;
    void *self;
    size_t first_event; /* among the descriptors that the loop sleeps on */
};

struct run_loop {
    struct run run; /* first, so that each stands for the other */
    VEC(struct open_executor) executors;
    struct waits waits;
    double tick_at, checkpoint_at; /* on the steady clock */
    int signals_seen;
    struct map notices;
    bool failed;
    struct error failure;
};

void run_stop(struct run *run, const char *reason)
{
    run->stopping = true;
    if (reason && !run->summary->stopped)
        run->summary->stopped = arena_strdup(run->store->arena, reason);
}

void run_fail(struct run *run, const struct error *error)
{
    struct run_loop *loop = (struct run_loop *)run;
    if (!loop->failed)
        loop->failure = *error;
    /* Once a job has started, it is too late to say that nothing ran. */
    if (run->started)
        loop->failure.kind = ERROR_SYSTEM;
    loop->failed = run->stopping = true;
}

void run_notice(struct run *run, const char *format, ...)
{
    struct map *notices = &((struct run_loop *)run)->notices;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct buf line = {0};
    text_add_printable(&line, text, strlen(text));
    size_t given = notices->keys.len;
    if (map_intern(notices, &run->arena, line.data, line.len) == given)
        run->observer->notice(run->observer->context, line.data);
    buf_release(&line);
}

bool run_offer(struct run *run, const struct decision *decision, const struct demand *demand, struct arena *arena,
               struct error *error)
{
    bool taken = false;
    VEC_EACH (executor, &((struct run_loop *)run)->executors)
        if (!taken && !executor->type->offer(executor->self, decision, demand, arena, &taken, error))
            return false;
    return true;
}

bool run_others_are_busy(const struct run *run, const void *self)
{
    VEC_EACH (executor, &((const struct run_loop *)run)->executors)
        if (executor->self != self && executor->type->is_busy(executor->self))
            return true;
    return false;
}

static void heed_signals(struct run_loop *loop)
{
    int count = signals_count();
    if (count == loop->signals_seen)
        return;
    loop->signals_seen = count;
    run_stop(&loop->run, NULL);
    VEC_EACH (executor, &loop->executors)
        executor->type->cancel(executor->self, count > 1);
}

static bool checkpoint_is_wanted(const struct run *run)
{
    return run->news && !run->exclusive && !run->stopping && run_others_are_busy(run, NULL);
}

static void checkpoint(struct run_loop *loop)
{
    struct run *run = &loop->run;
    double start = clock_steady();
    if (!checkpoint_is_wanted(run) || start < loop->checkpoint_at)
        return;
    struct error error;
    run->news = false;
    ready_tell_cells(run, false);
    if (!run->observer->checkpoint(run->observer->context, &error) || !index_flush(run->store->index, false, &error))
        run_fail(run, &error);
    double end = clock_steady();
    loop->checkpoint_at = end + fmax(CHECKPOINT_LEAST_SECONDS, (end - start) / CHECKPOINT_SHARE);
}

/* No report is written during an exclusive job, so the stale numbers must be gone from them before the first. */
static double first_checkpoint(const struct run *run, double now)
{
    VEC_EACH (target, &run->graph->recipe->targets)
        if (target->exclusive)
            return now;
    return now + CHECKPOINT_LEAST_SECONDS;
}

/* `skipped` is an executor that is in the middle of a call, or NULL. */
static void wait_for_events(struct run_loop *loop, const void *skipped, double deadline)
{
    struct run *run = &loop->run;
    struct waits *waits = &loop->waits;
    waits->descriptors.len = 0;
    VEC_PUSH(&waits->descriptors, {signals_descriptor(), POLLIN, 0});
    waits->deadline = fmin(loop->tick_at, deadline);
    VEC_EACH (executor, &loop->executors) {
        executor->first_event = waits->descriptors.len;
        if (executor->self != skipped)
            executor->type->watch(executor->self, waits);
    }
    struct pollfd *events = waits->descriptors.items;
    poll(events, waits->descriptors.len, ready_has_woken(run) ? 0 : clock_poll_timeout(waits->deadline));
    if (events[0].revents)
        signals_drain();
    heed_signals(loop);
    VEC_EACH (executor, &loop->executors)
        if (executor->self != skipped)
            executor->type->collect(executor->self, events + executor->first_event);
    double now = clock_steady();
    if (now >= loop->tick_at || (events[0].revents && isfinite(loop->tick_at))) {
        run->observer->tick(run->observer->context);
        loop->tick_at = now + run->observer->tick_seconds;
    }
}

void run_meanwhile(struct run *run, const void *self, pid_t client, double seconds)
{
    struct run_loop *loop = (struct run_loop *)run;
    run->client = client;
    job_settle_held(run, false);
    VEC_EACH (executor, &loop->executors)
        if (executor->self != self)
            executor->type->start(executor->self);
    wait_for_events(loop, self, clock_steady() + seconds);
    run->client = 0;
}

static void run_jobs(struct run_loop *loop)
{
    struct run *run = &loop->run;
    double now = clock_steady();
    loop->tick_at = run->observer->tick_seconds > 0 ? now : INFINITY;
    loop->checkpoint_at = first_checkpoint(run, now);
    for (;;) {
        heed_signals(loop);
        job_settle_held(run, false);
        growth_advance(run);
        checkpoint(loop);
        VEC_EACH (executor, &loop->executors)
            executor->type->start(executor->self);
        if (!run_others_are_busy(run, NULL) && !ready_has_woken(run))
            job_settle_held(run, true);
        if (run_others_are_busy(run, NULL) || ready_has_woken(run))
            wait_for_events(loop, NULL,
                            fmin(held_deadline(run), checkpoint_is_wanted(run) ? loop->checkpoint_at : INFINITY));
        else if (!growth_advance(run) && !ready_settle_services(run))
            return;
    }
}

/* In the order of the jobs, so that a cell's files are still in the processor's cache for its next job. A failure of
 * the store leaves the pass to go on, so that the reports still have all that is current. */
static bool consider_all(struct run_loop *loop)
{
    struct run *run = &loop->run;
    struct arena arena = {0};
    bool ok = true;
    for (uint32_t job = 0; ok && job < run->graph->jobs.len; job++, arena_reset(&arena)) {
        if (graph_unit(run->graph, &job).items[0] == job)
            ready_consider(run, job, &arena);
        ready_advance(run);
        ok = !loop->failed || loop->failure.kind == ERROR_SYSTEM;
    }
    arena_release(&arena);
    return ok;
}

static bool first_pass(struct run_loop *loop)
{
    struct run *run = &loop->run;
    struct error error;
    plan_look(run->plan);
    if (!folders_empty_deleted_cells(run->plan, 0, &error)) {
        run_fail(run, &error);
        /* Those cells' records are still in place, and nothing must run over them. */
        if (error.kind != ERROR_SYSTEM)
            return false;
    }
    if (!consider_all(loop))
        return false;
    growth_advance(run);
    if (loop->failed && loop->failure.kind != ERROR_SYSTEM)
        return false;
    if (!folders_write_cells(run->plan, run->results, &error))
        run_fail(run, &error);
    run->planned = true;
    ready_tell_cells(run, true);
    run->observer->planned(run->observer->context);
    return true;
}

static bool is_interrupted(void)
{
    return signals_received() != 0;
}

static bool prepare(struct run_loop *loop, struct error *error)
{
    struct run *run = &loop->run;
    plan_stamps(run->plan)->interrupted = is_interrupted;
    run->ready = ready_new(run);
    run->steps = job_steps_new(run);
    run->put_backs = put_backs_new(run);
    run->held = held_new(run);
    run->resources = resources_new(&run->arena, run->graph->recipe, error);
    bool ok = run->resources != NULL;
    for (const struct executor_type *const *type = run->options->executors; ok && *type; type++) {
        void *self = NULL;
        ok = (*type)->open(run, &self, error);
        if (self)
            VEC_ADD(&run->arena, &loop->executors, {*type, self, 0});
    }
    return ok;
}

bool run_sweep(struct plan *plan, const struct results *results, const struct run_options *options,
               struct run_summary *summary, struct error *error)
{
    *summary = (struct run_summary){0};
    struct run_loop loop = {
        .run = {plan, plan_graph(plan), plan_store(plan), results, options, &options->observer, summary}};
    struct run *run = &loop.run;
    loop.failed = !prepare(&loop, &loop.failure);
    if (!loop.failed && first_pass(&loop)) {
        run_jobs(&loop);
        ready_tell_cells(run, false);
        if (run->started)
            ready_recheck(run);
        struct strings notices = plan_take_notices(plan);
        VEC_EACH (notice, &notices)
            run_notice(run, "%s", *notice);
        if (!loop.failed)
            folders_vouch_for_cells(plan);
    }
    VEC_EACH (executor, &loop.executors)
        executor->type->close(executor->self);
    map_release(&loop.notices);
    VEC_RELEASE(&loop.waits.descriptors);
    arena_release(&run->arena);
    if (loop.failed)
        *error = loop.failure;
    return !loop.failed;
}
