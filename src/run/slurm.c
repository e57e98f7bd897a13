#include "run/slurm_state.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "run/signals.h"

#include <math.h>

/* The nodes' events are read after a tenth of the time for which nothing has happened, within these bounds; and so
 * seldom that it takes at most that share of the time. */
static const double READ_LEAST = 0.1, READ_MOST = 10, READ_SHARE = 0.1;
/* How long an interrupted run waits to see its jobs leave the queue. */
static const double CANCEL_SECONDS = 15;

static void tick(void *context)
{
    const struct run *run = context;
    if (run->planned && run->observer->tick_seconds > 0)
        run->observer->tick(run->observer->context);
}

bool slurm_open(struct run *run, struct error *error)
{
    struct store *store = run->plan->store;
    if (run->graph->recipe->executor != EXECUTOR_SLURM && !store->submitted->batches.len)
        return true;
    struct slurm *slurm = run->slurm = ARENA_NEW(&run->arena, struct slurm);
    slurm->ready.arena = &run->arena;
    slurm->moved_at = clock_steady();
    if (!tracker_init(&slurm->tracker, store, error))
        return false;
    slurm->tracker.listener = slurm_listener(run);
    slurm->tracker.client.tick = tick;
    slurm->tracker.client.context = run;
    tracker_ask(&slurm->tracker);
    return true;
}

static size_t count_queued_jobs(const struct tracker *tracker)
{
    size_t count = 0;
    TRACKER_EACH (task, tracker)
        VEC_EACH (job, &tracked_stored(task)->jobs)
            count += !job->released;
    return count;
}

void slurm_close(struct run *run)
{
    struct slurm *slurm = run->slurm;
    run->summary->queued = count_queued_jobs(&slurm->tracker);
    tracker_release(&slurm->tracker);
    queues_release(&slurm->ready);
    map_release(&slurm->lane_keys);
    VEC_RELEASE(&slurm->awaited);
    VEC_RELEASE(&slurm->fates);
}

bool slurm_offer(struct run *run, const struct decision *decision, const struct demand *demand, struct arena *arena,
                 bool *taken, struct error *error)
{
    uint32_t job = decision->items[0].job;
    bool runs = false;
    VEC_EACH (member, decision)
        runs |= member->state == JOB_RUN;
    *taken = runs && slurm_await_earlier(run, job, demand);
    if (*taken || !runs || !plan_is_submitted(run->plan, job))
        return true;
    *taken = true;
    return slurm_enqueue(run, decision, demand, arena, error);
}

void slurm_note_room(struct run *run)
{
    run->slurm->submit_wanted |= run->slurm->ready.jobs > 0;
}

bool slurm_is_busy(const struct run *run)
{
    return run->slurm->awaited.len || run->slurm->ready.jobs;
}

static void tell_queue(struct run *run)
{
    struct arena arena = {0};
    struct map places = {0};
    VEC(size_t) counts = {0};
    TRACKER_EACH (task, &run->slurm->tracker) {
        const struct submitted_task *stored = tracked_stored(task);
        for (uint32_t job = 0; job < stored->jobs.len; job++) {
            if (stored->jobs.items[job].released)
                continue;
            const char *place = tracker_describe(task, job, &arena);
            uint32_t number = map_add(&places, place, strlen(place));
            while (counts.len <= number)
                VEC_ADD(&arena, &counts, 0);
            counts.items[number]++;
        }
    }
    struct strings parts = {0};
    for (size_t i = 0; i < counts.len; i++)
        VEC_ADD(&arena, &parts, arena_printf(&arena, "%zu %s", counts.items[i], places.keys.items[i].data));
    run->observer->queue_changed(run->observer->context, &parts);
    map_release(&places);
    arena_release(&arena);
}

/* An earlier run's batch is this run's to end if this run would have submitted all that is left of it. */
static bool is_ours(struct run *run, const struct tracked_batch *batch)
{
    if (batch->own || run->graph->recipe->executor != EXECUTOR_SLURM)
        return batch->own;
    VEC_EACH (task, &batch->stored->tasks)
        VEC_EACH (job, &task->jobs)
            if (!job->released && slurm_fate(run, job->name)->job == NO_ID)
                return false;
    return true;
}

static void end_batch(struct run *run, struct tracked_batch *batch)
{
    struct error ignored;
    batch->ending = true;
    file_write(path_join(&run->arena, batch->stored->dir, SUBMITTED_STOP), "", 0, &ignored);
    VEC_EACH (task, &batch->stored->tasks)
        VEC_EACH (job, &task->jobs)
            slurm_fate(run, job->name)->ending |= !job->released;
}

/* An id from an earlier run is used only if squeue has just shown it to be that batch's still. */
static void cancel(struct run *run)
{
    struct tracker *tracker = &run->slurm->tracker;
    bool running_too = signals_received();
    struct arena arena = {0};
    struct strings ids = {0};
    TRACKER_EACH (task, tracker) {
        const char *state = task->state && !tracker->trouble[0] ? task->state : NULL;
        bool wanted = !state ? task->batch->own && tracker->trouble[0]
                             : text_equal(state, "PENDING") ||
                                   (running_too && !slurm_state_is_final(state) && !text_equal(state, "COMPLETING"));
        if (wanted && task->id && task->batch->ending)
            VEC_ADD(&arena, &ids, task->id);
    }
    strings_sort_unique(&ids);
    if (ids.len) {
        struct client_answer answer = slurm_cancel(&tracker->client, &ids, running_too, &arena);
        if (answer.end != CLIENT_PASSED)
            run_notice(run, "could not cancel the jobs: %s", answer.said);
        tracker->ask_by = 0;
    }
    arena_release(&arena);
}

static void follow(struct run *run, bool now)
{
    struct slurm *slurm = run->slurm;
    struct tracker *tracker = &slurm->tracker;
    double start = clock_steady();
    bool ask = now || start >= tracker_next_ask(tracker);
    if (!ask && start < slurm->read_at && !tracker->moved)
        return;
    (ask ? tracker_ask : tracker_read)(tracker);
    if (ask && slurm->stopped)
        cancel(run);
    if (tracker->trouble[0] && !tracker->no_squeue && !signals_received())
        run_notice(run, "Slurm's queue cannot be seen, so xbench keeps asking: %s", tracker->trouble);
    double end = clock_steady();
    slurm->moved_at = tracker->moved ? end : slurm->moved_at;
    double pause = fmax((end - slurm->moved_at) * READ_SHARE, ask ? 0 : (end - start) / READ_SHARE);
    slurm->read_at = end + fmin(fmax(pause, READ_LEAST), READ_MOST);
    if (tracker->moved)
        slurm_collect(run);
    slurm->submit_wanted |= ask && !run->options->detach && slurm_has_unsent(slurm);
    if (tracker->moved || ask)
        tell_queue(run);
    tracker->moved = false;
}

static void give_up_unsubmitted(struct run *run, const char *reason)
{
    struct slurm *slurm = run->slurm;
    VEC_EACH (queue, &slurm->ready.all)
        while (queue->heap.len)
            flow_give_up(run, queues_pop(&slurm->ready, queue), JOB_WAITING, reason);
    slurm_drop_unsent(run, NULL, &(struct reply){.kind = REPLY_UNFINISHED, .text = reason});
    slurm_collect(run);
}

/* Jobs that run on a node finish, as they would here, unless a signal has come. */
static void wind_down(struct run *run)
{
    struct slurm *slurm = run->slurm;
    bool interrupted = signals_received() && slurm->cancel_deadline == 0, first = !slurm->stopped;
    if (first) {
        slurm->stopped = true;
        give_up_unsubmitted(run, NULL);
        VEC_EACH (batch, &slurm->tracker.batches)
            if ((*batch)->stored->live && is_ours(run, *batch))
                end_batch(run, *batch);
        slurm_abandon(run, false, NULL);
    }
    if (interrupted) {
        slurm->tracker.hurry = true;
        slurm->cancel_deadline = clock_steady() + CANCEL_SECONDS;
        if (slurm->awaited.len)
            run_notice(run, "cancelling the jobs in Slurm's queue; interrupt again not to wait for that");
    }
    if (slurm->awaited.len)
        follow(run, first || interrupted);
    if (signals_count() > 1 || (slurm->cancel_deadline > 0 && clock_steady() >= slurm->cancel_deadline))
        slurm_abandon(run, true, NULL);
}

static bool may_detach(const struct run *run)
{
    return run->options->detach && !run->busy && !run->queues.jobs && !run->woken.len && !run->slurm->submit_wanted &&
           !run->slurm->tracker.moved;
}

void slurm_step(struct run *run)
{
    struct slurm *slurm = run->slurm;
    if (!slurm_is_busy(run) || (run->exclusive && !signals_received()))
        return;
    if (!run->stopping) {
        follow(run, false);
        flow_advance(run);
    }
    if (run->stopping)
        wind_down(run);
    else
        slurm_submit(run);
    if (slurm->tracker.no_squeue) {
        const char *reason =
            arena_printf(&run->arena, "it depends on jobs in Slurm's queue, and xbench %s", slurm->tracker.trouble);
        give_up_unsubmitted(run, reason);
        slurm_abandon(run, true, reason);
    }
    if (!run->stopping && may_detach(run)) {
        run->summary->detached = true;
        give_up_unsubmitted(run, NULL);
        slurm_abandon(run, true, NULL);
    }
}

double slurm_deadline(const struct run *run)
{
    const struct slurm *slurm = run->slurm;
    if (!slurm_is_busy(run) || (run->exclusive && !signals_received()))
        return INFINITY;
    if (slurm->tracker.moved || (run->stopping ? !slurm->stopped : may_detach(run)))
        return 0;
    double deadline = fmin(slurm->read_at, tracker_next_ask(&slurm->tracker));
    return slurm->submit_wanted && !run->stopping ? fmin(deadline, slurm->submit_at) : deadline;
}
