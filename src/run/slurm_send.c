#include "run/slurm_state.h"

#include "base/clock.h"
#include "run/signals.h"

#include <math.h>

/* Units that become ready one by one gather for this long, and share an sbatch. */
static const double GATHER_SECONDS = 0.5;
/* After this long at it, the rest of the run gets a turn. */
static const double TURN_SECONDS = 1;
static const double RETRY_LEAST_SECONDS = 1, RETRY_MOST_SECONDS = 60;

static struct tracked_task *first_unsent(const struct tracker *tracker)
{
    TRACKER_EACH (task, tracker)
        if (task->unsent)
            return task;
    return NULL;
}

bool slurm_has_unsent(const struct slurm *slurm)
{
    return first_unsent(&slurm->tracker) != NULL;
}

void slurm_drop_unsent(struct run *run, const struct tracked_batch *batch, const struct reply *reply)
{
    TRACKER_EACH (task, &run->slurm->tracker)
        if (task->unsent && (!batch || task->batch == batch))
            tracker_drop(&run->slurm->tracker, task, reply, false);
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

static void wait_to_retry(struct run *run, const char *said)
{
    struct slurm *slurm = run->slurm;
    run_notice(run, "Slurm takes no more jobs for now%s: %s", run->options->detach ? "" : ", so xbench waits", said);
    slurm->send_pause = fmin(fmax(slurm->send_pause * 2, RETRY_LEAST_SECONDS), RETRY_MOST_SECONDS);
    slurm->send_at = clock_steady() + slurm->send_pause;
}

/* Slurm counts each task of an array against a limit, and takes all of them or none. So the array is halved until it
 * fits, and grows again as arrays are taken. */
static void take_sending(struct run *run, struct tracked_batch *batch, struct array array, struct sending sending)
{
    struct slurm *slurm = run->slurm;
    if (sending.result == SEND_DONE || sending.result == SEND_UNSURE) {
        tracker_sent(&slurm->tracker, batch, array, sending.id);
        batch->last_said = sending.id ? batch->last_said : arena_strdup(&run->arena, sending.said);
        slurm->send_size = slurm->send_size > slurm->array_limit / 2 ? slurm->array_limit : slurm->send_size * 2;
        slurm->send_pause = 0;
        if (*sending.said && !signals_received())
            run_notice(run, sending.id ? "%s" : "%s; looking for the job in the queue", sending.said);
    } else if (array.count > 1 && (sending.result == SEND_TOO_LARGE || sending.result == SEND_LIMITED)) {
        slurm->send_size = array.count / 2;
        slurm->array_limit = sending.result == SEND_TOO_LARGE ? slurm->send_size : slurm->array_limit;
    } else if (sending.result == SEND_LIMITED || sending.result == SEND_UNREACHED) {
        wait_to_retry(run, sending.said);
    } else {
        slurm_drop_unsent(run, batch, &(struct reply){.kind = REPLY_BLOCKED, .text = sending.said});
    }
}

static void send_array(struct run *run, const struct tracked_task *first)
{
    struct slurm *slurm = run->slurm;
    if (!slurm->array_limit)
        slurm->array_limit = slurm->send_size = slurm_array_limit(&slurm->tracker.client);
    struct array array = next_array(slurm, first);
    struct client client = slurm->tracker.client;
    client.lock = run->plan->store->lock;
    struct arena arena = {0};
    struct error error;
    if (!slurm_write_script(array, &arena, &error))
        run_fail(run, &error);
    else if (!signals_received())
        take_sending(run, first->batch, array, slurm_send(&client, array, &first->batch->options, &arena));
    arena_release(&arena);
}

static bool may_send(const struct run *run)
{
    return !run->stopping && !signals_received() && clock_steady() >= run->slurm->send_at;
}

/* Sends an array, or else makes a batch from the queues that start at *queue. False if there is nothing to do now. */
static bool submit_some(struct run *run, size_t *queue)
{
    const struct tracked_task *first = first_unsent(&run->slurm->tracker);
    if (first && may_send(run))
        send_array(run, first);
    else if (first)
        return false;
    else
        while (*queue < run->slurm->ready.all.len && !slurm_make_batch(run, *queue))
            ++*queue;
    return first || *queue < run->slurm->ready.all.len;
}

void slurm_submit(struct run *run)
{
    struct slurm *slurm = run->slurm;
    double start = clock_steady();
    if (!slurm->submit_wanted || start < slurm->submit_at)
        return;
    slurm->submit_wanted = false;
    stock_begin_pass(run->stock);
    size_t batches = slurm->tracker.batches.len;
    for (size_t queue = 0; submit_some(run, &queue);) {
        if (clock_steady() - start > TURN_SECONDS) {
            slurm->submit_wanted = true;
            return;
        }
    }
    if (slurm->submit_wanted || slurm->tracker.batches.len > batches)
        slurm->submit_at = clock_steady() + GATHER_SECONDS;
    if (slurm_has_unsent(slurm) && !run->options->detach) {
        slurm->submit_wanted = true;
        slurm->submit_at = fmax(slurm->submit_at, slurm->send_at);
    }
}
