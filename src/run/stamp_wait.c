/* Holds the units that cannot be decided until a stamp has answered, so that the rest of the run goes on meanwhile. To
 * the loop this is an executor, which gives each unit back. */

#include "run/ready.h"

struct stamp_waiter {
    uint32_t job;
    const struct stamp_answer *answer;
};

struct stamp_wait {
    struct run *run;
    struct stamps *stamps;
    VEC(struct stamp_waiter) waiters;
    size_t answered; /* stamps, when the waiters were last looked at */
};

static bool wait_open(struct run *run, void **self, struct error *error)
{
    (void)error;
    struct stamp_wait *wait = *self = ARENA_NEW(&run->arena, struct stamp_wait);
    *wait = (struct stamp_wait){.run = run, .stamps = plan_stamps(run->plan)};
    return true;
}

static bool wait_offer(void *self, const struct decision *decision, const struct demand *demand, struct arena *arena,
                       bool *taken, struct error *error)
{
    (void)demand, (void)arena, (void)error;
    struct stamp_wait *wait = self;
    struct stamp_waiter waiter = {decision->items[0].job, decision_awaits(decision)};
    *taken = waiter.answer != NULL;
    if (*taken)
        VEC_PUSH(&wait->waiters, waiter);
    return true;
}

static void wait_start(void *self)
{
    struct stamp_wait *wait = self;
    if (wait->answered == wait->stamps->answered)
        return;
    wait->answered = wait->stamps->answered;
    size_t kept = 0;
    VEC_EACH (waiter, &wait->waiters) {
        if (waiter->answer->pending)
            wait->waiters.items[kept++] = *waiter;
        else
            ready_wake(wait->run, waiter->job);
    }
    wait->waiters.len = kept;
}

static void wait_watch(void *self, struct waits *waits)
{
    const struct stamp_wait *wait = self;
    VEC_PUSH(&waits->descriptors, {wait->stamps->worker.pid ? wait->stamps->worker.socket : -1, POLLIN, 0});
    if (wait->answered != wait->stamps->answered)
        waits->deadline = 0;
}

static void wait_collect(void *self, const struct pollfd *events)
{
    if (events->revents)
        stamps_collect(((struct stamp_wait *)self)->stamps);
}

static void wait_cancel(void *self, bool hurry)
{
    (void)hurry;
    worker_cancel(&((struct stamp_wait *)self)->stamps->worker, true);
}

static bool wait_is_busy(const void *self)
{
    return ((const struct stamp_wait *)self)->waiters.len > 0;
}

static void wait_close(void *self)
{
    VEC_RELEASE(&((struct stamp_wait *)self)->waiters);
}

const struct executor_type stamp_wait = {
    wait_open, wait_offer, wait_start, wait_watch, wait_collect, wait_cancel, wait_is_busy, wait_close,
};
