/* The executor for this machine. It chooses which of the queued units starts next, and gives that to a slot. */

#include "base/clock.h"
#include "run/ready.h"
#include "run/signals.h"
#include "run/slots.h"

#include <math.h>

static const double HURRY_SECONDS = 2;

struct local_executor {
    struct run *run;
    struct queues queues;
    struct workers workers;
    struct services *services;
    struct slots *slots;
    double retry_at; /* when to ask again for what someone outside has */
    double abandon_at;
};

static bool local_open(struct run *run, void **self, struct error *error)
{
    (void)error;
    struct local_executor *local = *self = ARENA_NEW(&run->arena, struct local_executor);
    *local = (struct local_executor){run, .queues.arena = &run->arena, .abandon_at = INFINITY};
    workers_init(&local->workers, run);
    local->services = services_new(run, &local->workers);
    local->slots = slots_new(run, &local->workers, local->services);
    return true;
}

static bool local_offer(void *self, const struct decision *decision, const struct demand *demand, struct arena *arena,
                        bool *taken, struct error *error)
{
    (void)arena, (void)error;
    struct local_executor *local = self;
    queues_push(&local->queues, demand, decision->items[0].job);
    return *taken = true;
}

static void announce_wait(const struct run *run, struct queue *queue, const char *what)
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

static uint32_t pop(struct local_executor *local, struct queue *queue)
{
    announce_wait(local->run, queue, NULL);
    return queues_pop(&local->queues, queue);
}

enum attempt {
    ATTEMPT_PASSED_OVER,
    ATTEMPT_MADE,  /* something has started or been settled */
    ATTEMPT_HOLDS, /* no later job may start */
};

static void give_up_queue(struct local_executor *local, struct queue *queue, const char *blocked)
{
    while (queue->heap.len) {
        if (blocked)
            ready_give_up(local->run, pop(local, queue), JOB_BLOCKED, blocked);
        else
            ready_wake(local->run, pop(local, queue));
    }
}

/* Starts the queue's first unit. If its services are absent it starts those, once all else is there for it. */
static enum attempt try_queue(struct local_executor *local, struct slot *slot, struct queue *queue, bool absent,
                              bool force)
{
    struct run *run = local->run;
    const struct demand *demand = &queue->demand;
    struct claim claim;
    struct refusal refusal;
    enum claim_result result = resources_claim(run->resources, demand, slot_fresh_arena(slot), &claim, &refusal);
    if (result == CLAIM_TAKEN && demand->exclusive &&
        (slots_busy(local->slots) || run->client || plan_stamps(run->plan)->worker.pid ||
         !services_clear(local->services, &demand->services, force))) {
        resources_release(run->resources, &claim);
        return ATTEMPT_HOLDS;
    }
    if (result == CLAIM_TAKEN && !absent) {
        /* A job stays announced while its guard is asked again, so that a long wait is told of once. */
        slot_start(slot, claim.guards.len ? queues_pop(&local->queues, queue) : pop(local, queue), &claim);
        return ATTEMPT_MADE;
    }
    if (result == CLAIM_TAKEN) {
        result = services_start(local->services, &demand->services, force, &refusal);
        resources_release(run->resources, &claim);
    } else if (result != CLAIM_BLOCKED) {
        services_make_room(local->services, demand, result, force);
    }
    if (result == CLAIM_BLOCKED)
        give_up_queue(local, queue, refusal.why);
    if (result == CLAIM_BLOCKED || result == CLAIM_TAKEN)
        return ATTEMPT_MADE;
    if (result == CLAIM_OUTSIDE)
        announce_wait(run, queue, refusal.why);
    else if (demand->exclusive && !isfinite(local->retry_at))
        return ATTEMPT_HOLDS;
    local->retry_at = fmin(local->retry_at, refusal.retry_at);
    return ATTEMPT_PASSED_OVER;
}

/* Either the queues whose services are live, or the others. Returns what the first that was not passed over came to. */
static enum attempt try_queues(struct local_executor *local, struct slot *slot, bool live, bool force,
                               bool without_services)
{
    VEC_EACH (each, &local->queues.in_order) {
        struct queue *queue = *each;
        const struct demand *demand = &queue->demand;
        const char *why = NULL;
        enum services_standing standing = services_ask(local->services, &demand->services, &why);
        if (standing >= SERVICES_FAILED) {
            give_up_queue(local, queue, why);
            return ATTEMPT_MADE;
        }
        if (live != (demand->services.len && standing != SERVICES_ABSENT) ||
            (demand->services.len && without_services) || (demand->takes_turns && slots_take_turns(local->slots)))
            continue;
        enum attempt attempt = demand->exclusive ? ATTEMPT_HOLDS : ATTEMPT_PASSED_OVER;
        if (standing != SERVICES_BUSY && services_allow(local->services, queue_first(queue), force))
            attempt = try_queue(local, slot, queue, standing == SERVICES_ABSENT, force);
        if (attempt != ATTEMPT_PASSED_OVER || (force && !slots_are_still(local->slots)))
            return attempt;
    }
    return ATTEMPT_PASSED_OVER;
}

/* The clients of the instances that are up come first, so that each instance starts once. Only when that leaves
 * nothing running does an instance that still has clients make way. False if nothing could be done. */
static bool start_one(struct local_executor *local)
{
    const char *why;
    bool pair_waits;
    resources_begin_pass(local->run->resources);
    services_begin_pass(local->services);
    queues_sort(&local->queues);
    VEC_EACH (queue, &local->queues.in_order)
        services_ask(local->services, &(*queue)->demand.services, &why);
    if (slots_resume(local->slots, &pair_waits, &local->retry_at))
        return true;
    if (local->run->stopping || local->run->exclusive || signals_received() || !local->queues.jobs)
        return false;
    struct slot *slot = slots_find_idle(local->slots);
    for (int force = 0; slot && force < 2; force++) {
        enum attempt attempt = try_queues(local, slot, true, force, pair_waits);
        if (attempt == ATTEMPT_PASSED_OVER && (!force || slots_are_still(local->slots)))
            attempt = try_queues(local, slot, false, force, pair_waits);
        if (attempt == ATTEMPT_MADE || !services_live(local->services) || !slots_are_still(local->slots))
            return attempt == ATTEMPT_MADE;
    }
    return false;
}

static void local_start(void *self)
{
    struct local_executor *local = self;
    struct run *run = local->run;
    bool again;
    do {
        ready_advance(run);
        local->retry_at = INFINITY;
        again = start_one(local);
        for (size_t i = 0; run->stopping && i < local->queues.all.len; i++)
            for (struct queue *queue = &local->queues.all.items[i]; queue->heap.len; again = true)
                ready_give_up(run, pop(local, queue), JOB_WAITING, NULL);
    } while (again);
    bool is_over =
        !local->queues.jobs && !slots_busy(local->slots) && !ready_has_woken(run) && !run_others_are_busy(run, local);
    services_tidy(local->services, is_over || run->stopping);
}

static bool local_is_busy(const void *self)
{
    const struct local_executor *local = self;
    return local->queues.jobs || slots_busy(local->slots) || services_live(local->services);
}

static void local_watch(void *self, struct waits *waits)
{
    const struct local_executor *local = self;
    slots_watch(local->slots, waits);
    waits->deadline = fmin(waits->deadline, fmin(local->retry_at, local_is_busy(local) ? local->abandon_at : INFINITY));
}

static void local_collect(void *self, const struct pollfd *events)
{
    const struct local_executor *local = self;
    slots_collect(local->slots, events, clock_steady() >= local->abandon_at);
}

static void local_cancel(void *self, bool hurry)
{
    struct local_executor *local = self;
    if (hurry)
        local->abandon_at = clock_steady() + HURRY_SECONDS;
    else if (slots_busy(local->slots) || services_live(local->services))
        run_notice(local->run, "ending the running jobs; interrupt again to kill them at once");
    slots_cancel(local->slots, hurry);
}

static void local_close(void *self)
{
    struct local_executor *local = self;
    slots_close(local->slots);
    workers_release(&local->workers);
    queues_release(&local->queues);
}

const struct executor_type local_executor = {
    local_open, local_offer, local_start, local_watch, local_collect, local_cancel, local_is_busy, local_close,
};
