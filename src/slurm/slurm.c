#include "slurm/slurm.h"

#include "base/clock.h"
#include "base/text.h"
#include "run/ready.h"
#include "run/signals.h"
#include "slurm/batch.h"

#include <math.h>

/* The nodes' events are read after a tenth of the time for which nothing has happened, within these bounds; and so
 * seldom that it takes at most that share of the time. */
static const double READ_LEAST = 0.1, READ_MOST = 10, READ_SHARE = 0.1;
/* How long an interrupted run waits to see its jobs leave the queue. */
static const double CANCEL_SECONDS = 15;
/* Units that become ready one by one gather for this long, and share an sbatch. */
static const double GATHER_SECONDS = 0.5;
static const double RETRY_LEAST_SECONDS = 1, RETRY_MOST_SECONDS = 60;
/* After this long at submitting, the rest of the run gets a turn. */
static const double TURN_SECONDS = 1;

/* A limit on submitted jobs that leaves no room in an empty queue is zero; this long allows for a job that was just
 * leaving. One that others' jobs may have used up is waited for longer. */
static const double EMPTY_QUEUE_SECONDS = 2, GROUP_LIMIT_SECONDS = 3600;

struct slurm {
    struct run *run;
    struct lanes lanes;
    struct tracker tracker;
    struct awaited *awaited;

    struct cluster cluster; /* zero until it is known */
    uint32_t send_size;     /* less than its array limit while a limit on submitted jobs bites */
    double limited_since;   /* the limit has left no room, though xbench had no job in the queue */
    double retry_at, retry_pause;
    bool submit_wanted; /* there may be something new to submit */
    uint64_t returns;   /* of resources, when it last tried */
    double submit_at, moved_at, read_at;
    bool stopped, cancel_wanted;
    double cancel_deadline;
};

static void pass_time(void *context, pid_t client, double seconds)
{
    const struct slurm *slurm = context;
    run_meanwhile(slurm->run, slurm, client, seconds);
}

/* Learns which of the jobs that were submitted earlier are gone. */
static bool slurm_open(struct run *run, void **self, struct error *error)
{
    if (run->graph->recipe->executor != EXECUTOR_SLURM && !run->store->submitted->batches.len)
        return true;
    struct slurm *slurm = *self = ARENA_NEW(&run->arena, struct slurm);
    *slurm = (struct slurm){.run = run, .moved_at = clock_steady(), .cancel_deadline = INFINITY};
    if (!tracker_init(&slurm->tracker, run->store, error))
        return false;
    slurm->awaited = awaited_new(run, &slurm->tracker);
    slurm->lanes = (struct lanes){run, &slurm->tracker, slurm->awaited, .queues.arena = &run->arena};
    tracker_ask(&slurm->tracker);
    slurm->tracker.client.pass_time = pass_time;
    slurm->tracker.client.context = slurm;
    return true;
}

static void slurm_close(void *self)
{
    struct slurm *slurm = self;
    TRACKER_EACH (task, &slurm->tracker)
        VEC_EACH (job, &tracked_stored(task)->jobs)
            slurm->run->summary->queued += !job->released;
    tracker_release(&slurm->tracker);
    queues_release(&slurm->lanes.queues);
    map_release(&slurm->lanes.keys);
}

/* It takes the units that are to be submitted, and those that must wait for submitted jobs. */
static bool slurm_offer(void *self, const struct decision *decision, const struct demand *demand, struct arena *arena,
                        bool *taken, struct error *error)
{
    struct slurm *slurm = self;
    uint32_t job = decision->items[0].job;
    bool runs = false;
    VEC_EACH (member, decision)
        runs |= member->state == JOB_RUN;
    *taken = runs && awaited_add_if_held(slurm->awaited, job, demand);
    if (*taken || !runs || !graph_is_submitted(slurm->run->graph, job))
        return true;
    *taken = slurm->submit_wanted = true;
    return lanes_add(&slurm->lanes, decision, demand, arena, error);
}

static bool slurm_is_busy(const void *self)
{
    const struct slurm *slurm = self;
    return awaited_count(slurm->awaited) || slurm->lanes.queues.jobs;
}

/* An exclusive job here is not disturbed. */
static bool is_resting(const struct slurm *slurm)
{
    return !slurm_is_busy(slurm) || (slurm->run->exclusive && !signals_received());
}

static struct tracked_task *first_unsent(const struct tracker *tracker)
{
    TRACKER_EACH (task, tracker)
        if (task->unsent)
            return task;
    return NULL;
}

/* Withdraws the tasks that Slurm does not have; of one batch, or for NULL of all. */
static void drop_unsent(struct slurm *slurm, const struct tracked_batch *batch, const struct reply *reply)
{
    TRACKER_EACH (task, &slurm->tracker)
        if (task->unsent && (!batch || task->batch == batch))
            tracker_drop(&slurm->tracker, task, reply, false);
}

static void block_unsent(struct slurm *slurm, const struct tracked_batch *batch, const char *reason)
{
    drop_unsent(slurm, batch, &(struct reply){.kind = REPLY_BLOCKED, .text = reason});
}

static struct array next_array(const struct slurm *slurm, const struct tracked_task *first)
{
    const struct submitted_batch *stored = first->batch->stored;
    struct array array = {stored->dir, first->number, 0};
    while (array.count < slurm->send_size && array.first + array.count < stored->tasks.len &&
           first[array.count].unsent && !tracked_stored(&first[array.count])->withdrawn)
        array.count++;
    return array;
}

static void wait_to_retry(struct slurm *slurm, const char *said)
{
    struct run *run = slurm->run;
    run_notice(run, "Slurm takes no more jobs for now%s: %s", run->options->detach ? "" : ", so xbench waits", said);
    slurm->retry_pause = fmin(fmax(slurm->retry_pause * 2, RETRY_LEAST_SECONDS), RETRY_MOST_SECONDS);
    slurm->retry_at = clock_steady() + slurm->retry_pause;
}

/* Whether to give up on a limit that leaves no room for one task. */
static bool is_hopeless(struct slurm *slurm, enum send_result result)
{
    bool has_tasks = false, shared = result == SEND_GROUP_LIMITED;
    TRACKER_EACH (task, &slurm->tracker)
        has_tasks |= !task->unsent;
    double now = clock_steady();
    if (has_tasks || slurm->limited_since == 0)
        slurm->limited_since = now;
    double waited = now - slurm->limited_since;
    if ((!shared && result != SEND_USER_LIMITED) || waited < EMPTY_QUEUE_SECONDS)
        return false;
    return (shared && waited > GROUP_LIMIT_SECONDS) || slurm_queue_is_empty(&slurm->tracker.client, shared);
}

/* Slurm counts each task of an array against a limit, and takes all of them or none. So the array is halved until it
 * fits, and grows again as arrays are taken. */
static void take_sending(struct slurm *slurm, struct tracked_batch *batch, struct array array, struct sending sending)
{
    struct run *run = slurm->run;
    if (sending.result == SEND_DONE || sending.result == SEND_UNSURE) {
        tracker_sent(&slurm->tracker, batch, array, sending.id);
        batch->last_said = sending.id ? batch->last_said : arena_strdup(&run->arena, sending.said);
        slurm->send_size =
            slurm->send_size > slurm->cluster.array_limit / 2 ? slurm->cluster.array_limit : slurm->send_size * 2;
        slurm->retry_pause = slurm->limited_since = 0;
        if (*sending.said && !signals_received())
            run_notice(run, sending.id ? "%s" : "%s; looking for the job in the queue", sending.said);
    } else if (sending.result == SEND_REFUSED || (array.count == 1 && sending.result == SEND_TOO_LARGE)) {
        block_unsent(slurm, batch, sending.said);
    } else if (array.count > 1 && sending.result != SEND_UNREACHED) {
        slurm->send_size = array.count / 2;
        slurm->cluster.array_limit = sending.result == SEND_TOO_LARGE ? slurm->send_size : slurm->cluster.array_limit;
    } else if (is_hopeless(slurm, sending.result)) {
        block_unsent(slurm, batch,
                     arena_printf(&run->arena,
                                  "Slurm's limit on submitted jobs leaves no room for even one, and may be zero for "
                                  "this account or QOS: %s",
                                  sending.said));
    } else {
        wait_to_retry(slurm, sending.said);
    }
}

/* False if Slurm takes none now. */
static bool send_array(struct slurm *slurm, const struct tracked_task *first)
{
    struct run *run = slurm->run;
    if (run->stopping || signals_received() || clock_steady() < slurm->retry_at)
        return false;
    if (!slurm->cluster.array_limit) {
        slurm->cluster = slurm_describe(&slurm->tracker.client, &run->arena);
        slurm->send_size = slurm->cluster.array_limit;
    }
    const char *destination = getenv("SBATCH_CLUSTERS");
    if (destination && *destination && !text_equal(destination, slurm->cluster.name)) {
        block_unsent(slurm, first->batch,
                     "SBATCH_CLUSTERS sends jobs to a cluster on which xbench could not follow them: unset it, or set "
                     "SLURM_CLUSTERS to the same one cluster");
        return true;
    }
    struct array array = next_array(slurm, first);
    struct client client = slurm->tracker.client;
    client.lock = run->store->lock;
    struct arena arena = {0};
    struct error error;
    if (!slurm_write_script(array, &arena, &error))
        run_fail(run, &error);
    else if (!signals_received())
        take_sending(slurm, first->batch, array, slurm_send(&client, array, &first->batch->options, &arena));
    arena_release(&arena);
    return true;
}

static void tell_queue(const struct slurm *slurm)
{
    struct arena arena = {0};
    struct map places = {0};
    VEC(size_t) counts = {0};
    TRACKER_EACH (task, &slurm->tracker) {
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
    slurm->run->observer->queue_changed(slurm->run->observer->context, &parts);
    map_release(&places);
    arena_release(&arena);
}

/* An id from an earlier run is used only if squeue has just shown it to be that batch's still. */
static void cancel_tasks(struct slurm *slurm)
{
    struct tracker *tracker = &slurm->tracker;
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
            run_notice(slurm->run, "could not cancel the jobs: %s", answer.said);
        tracker->ask_by = 0;
    }
    arena_release(&arena);
}

static void follow(struct slurm *slurm, bool now)
{
    struct tracker *tracker = &slurm->tracker;
    double start = clock_steady();
    bool ask = now || start >= tracker_next_ask(tracker);
    if (!ask && start < slurm->read_at && !tracker->moved)
        return;
    size_t live = tracker->live;
    (ask ? tracker_ask : tracker_read)(tracker);
    /* A limit on submitted jobs has room again. */
    slurm->submit_wanted |= tracker->live < live;
    if (tracker->live < live && slurm->retry_pause > 1)
        slurm->retry_pause = slurm->retry_at = slurm->submit_at = 0;
    if (ask && slurm->stopped)
        cancel_tasks(slurm);
    if (tracker->trouble[0] && !tracker->no_squeue && !signals_received())
        run_notice(slurm->run, "Slurm's queue cannot be seen, so xbench keeps asking: %s", tracker->trouble);
    double end = clock_steady();
    if (tracker->moved) {
        slurm->moved_at = end;
        awaited_collect(slurm->awaited);
    }
    double pause = fmax((end - slurm->moved_at) * READ_SHARE, ask ? 0 : (end - start) / READ_SHARE);
    slurm->read_at = end + fmin(fmax(pause, READ_LEAST), READ_MOST);
    slurm->submit_wanted |= ask && !slurm->run->options->detach && first_unsent(&slurm->tracker);
    if (tracker->moved || ask)
        tell_queue(slurm);
    tracker->moved = false;
}

/* It has no descriptors, and calls Slurm's programs only from `start`. */
static void slurm_collect(void *self, const struct pollfd *events)
{
    (void)self, (void)events;
}

/* Sends an array, or else makes a batch from the queues that start at *at. False if there is nothing to do now. */
static bool submit_some(struct slurm *slurm, size_t *at)
{
    const struct tracked_task *first = first_unsent(&slurm->tracker);
    if (first)
        return send_array(slurm, first);
    for (; *at < slurm->lanes.queues.all.len; ++*at) {
        struct queue *queue = &slurm->lanes.queues.all.items[*at];
        if (queue->heap.len && lanes_is_filling(&slurm->lanes, queue, run_others_are_busy(slurm->run, slurm)))
            slurm->submit_wanted = true;
        else if (lanes_make_batch(&slurm->lanes, queue))
            return true;
    }
    return false;
}

static bool wants_to_submit(const struct slurm *slurm)
{
    return slurm->submit_wanted ||
           (slurm->lanes.queues.jobs && slurm->returns != resources_returns(slurm->run->resources));
}

static void submit(struct slurm *slurm)
{
    double start = clock_steady();
    if (!wants_to_submit(slurm) || start < slurm->submit_at)
        return;
    slurm->submit_wanted = false;
    resources_begin_pass(slurm->run->resources);
    size_t batches = slurm->tracker.batches.len;
    for (size_t at = 0; submit_some(slurm, &at);) {
        if (clock_steady() - start > TURN_SECONDS) {
            slurm->submit_wanted = true;
            return;
        }
    }
    slurm->returns = resources_returns(slurm->run->resources);
    if (slurm->submit_wanted || slurm->tracker.batches.len > batches)
        slurm->submit_at = clock_steady() + GATHER_SECONDS;
    if (first_unsent(&slurm->tracker) && !slurm->run->options->detach) {
        slurm->submit_wanted = true;
        slurm->submit_at = fmax(slurm->submit_at, slurm->retry_at);
    }
}

static void give_up_unsubmitted(struct slurm *slurm, const char *reason)
{
    VEC_EACH (queue, &slurm->lanes.queues.all)
        while (queue->heap.len)
            ready_give_up(slurm->run, queues_pop(&slurm->lanes.queues, queue), JOB_WAITING, reason);
    drop_unsent(slurm, NULL, &(struct reply){.kind = REPLY_UNFINISHED, .text = reason});
    awaited_collect(slurm->awaited);
}

static void slurm_interrupt(void *self, bool hurry)
{
    struct slurm *slurm = self;
    slurm->tracker.hurry = slurm->cancel_wanted = true;
    slurm->cancel_deadline = hurry ? 0 : clock_steady() + CANCEL_SECONDS;
}

/* Jobs that run on a node finish, as they would here, unless a signal has come. */
static void wind_down(struct slurm *slurm)
{
    bool now = !slurm->stopped || slurm->cancel_wanted;
    if (!slurm->stopped) {
        slurm->stopped = true;
        give_up_unsubmitted(slurm, NULL);
        awaited_stop(slurm->awaited);
    }
    if (slurm->cancel_wanted && awaited_count(slurm->awaited))
        run_notice(slurm->run, "cancelling the jobs in Slurm's queue; interrupt again not to wait for that");
    slurm->cancel_wanted = false;
    if (awaited_count(slurm->awaited))
        follow(slurm, now);
    if (clock_steady() >= slurm->cancel_deadline)
        awaited_abandon(slurm->awaited, NULL);
}

static bool may_detach(const struct slurm *slurm)
{
    const struct run *run = slurm->run;
    return run->options->detach && !run_others_are_busy(run, slurm) && !ready_has_woken(run) &&
           !wants_to_submit(slurm) && !slurm->tracker.moved;
}

static void slurm_start(void *self)
{
    struct slurm *slurm = self;
    struct run *run = slurm->run;
    if (is_resting(slurm))
        return;
    if (!run->stopping) {
        follow(slurm, false);
        ready_advance(run);
    }
    if (run->stopping)
        wind_down(slurm);
    else
        submit(slurm);
    const char *reason = NULL;
    if (slurm->tracker.no_squeue)
        reason =
            arena_printf(&run->arena, "it depends on jobs in Slurm's queue, and xbench %s", slurm->tracker.trouble);
    bool detach = !run->stopping && may_detach(slurm);
    run->summary->detached |= detach;
    if (reason || detach) {
        give_up_unsubmitted(slurm, reason);
        awaited_abandon(slurm->awaited, reason);
    }
}

static void slurm_watch(void *self, struct waits *waits)
{
    const struct slurm *slurm = self;
    bool stopping = slurm->run->stopping;
    if (is_resting(slurm))
        return;
    waits->deadline = fmin(waits->deadline, fmin(slurm->read_at, tracker_next_ask(&slurm->tracker)));
    if (wants_to_submit(slurm) && !stopping)
        waits->deadline = fmin(waits->deadline, slurm->submit_at);
    if (slurm->tracker.moved || (stopping ? !slurm->stopped : may_detach(slurm)))
        waits->deadline = 0;
}

const struct executor_type slurm_executor = {
    slurm_open, slurm_offer, slurm_start, slurm_watch, slurm_collect, slurm_interrupt, slurm_is_busy, slurm_close,
};
