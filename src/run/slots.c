#include "run/slots.h"

#include "expand/service.h"
#include "run/job_steps.h"
#include "run/ready.h"
#include "run/signals.h"

#include <math.h>

struct slot {
    struct run *run;
    struct slots *slots;
    struct worker worker;
    struct arena arena; /* for one unit */

    bool busy, decided, asking_guards;
    uint32_t job; /* the unit's first */
    struct claim claim;
    struct ids services; /* at which it has a place; or, while `waiting`, wants one */
    bool waiting;
    struct decision decision;
    struct job_end *ends;
    size_t at; /* the member whose turn it is */
    uint64_t pair;
};

struct slots {
    struct run *run;
    struct workers *workers;
    struct services *services;
    VEC(struct slot *) all;
    size_t busy, most;
    struct ids spoiled; /* a unit, for each time that a guard said busy after it */
};

struct slots *slots_new(struct run *run, struct workers *workers, struct services *services)
{
    struct slots *slots = ARENA_NEW(&run->arena, struct slots);
    *slots = (struct slots){run, workers, services, .most = run->options->slots};
    return slots;
}

void slots_close(struct slots *slots)
{
    VEC_EACH (slot, &slots->all) {
        worker_stop(&(*slot)->worker, true);
        arena_release(&(*slot)->arena);
    }
}

struct slot *slots_find_idle(struct slots *slots)
{
    struct run *run = slots->run;
    struct slot *slot = NULL;
    if (slots->busy >= slots->most)
        return NULL;
    VEC_EACH (known, &slots->all)
        if (!(*known)->busy && (!slot || !slot->worker.pid))
            slot = *known;
    if (!slot) {
        VEC_ADD(&run->arena, &slots->all, slot = ARENA_NEW(&run->arena, struct slot));
        *slot = (struct slot){.run = run, .slots = slots};
    }
    struct error error;
    if (slot->worker.pid || workers_start(slots->workers, &slot->worker, &error))
        return slot;
    slots->most = slots->busy;
    if (slots->busy)
        run_notice(run, "%s; going on with %zu at a time", error.message, slots->busy);
    else
        run_fail(run, &error);
    return NULL;
}

struct arena *slot_fresh_arena(struct slot *slot)
{
    arena_reset(&slot->arena);
    return &slot->arena;
}

static void release(struct slot *slot)
{
    if (!slot->waiting)
        services_leave(slot->slots->services, &slot->services);
    slot->waiting = false;
    if (slot->claim.demand.exclusive)
        slot->run->exclusive = false;
    resources_release(slot->run->resources, &slot->claim);
    arena_reset(&slot->arena);
    slot->busy = false;
    slot->slots->busy--;
}

/* Gives the unit back, to be decided about afresh. */
static void reconsider(struct slot *slot)
{
    ready_wake(slot->run, slot->job);
    release(slot);
}

static bool is_rereading(const struct slot *slot)
{
    VEC_EACH (member, &slot->decision)
        if (member->state == JOB_REREAD)
            return true;
    return false;
}

/* Ends the unit without a result for the member whose turn it is. */
static void cut_short(struct slot *slot, bool blocked, const char *reason)
{
    if (slot->decided && !is_rereading(slot)) {
        slot->ends[slot->at] = (struct job_end){.blocked = blocked, .reason = reason};
        job_settle_unit(slot->run, &slot->decision, slot->ends, &slot->arena);
    } else {
        ready_give_up(slot->run, slot->job, blocked ? JOB_BLOCKED : JOB_WAITING, reason);
    }
    release(slot);
}

static void fail(struct slot *slot, const struct error *error)
{
    if (error->kind == ERROR_SYSTEM) {
        run_fail(slot->run, error);
        cut_short(slot, false, NULL);
    } else {
        cut_short(slot, true, error_line(error, &slot->arena));
    }
}

/* A worker that died while it was idle is replaced. Any other death shows when its socket is read. */
static void send_request(struct slot *slot, const struct request *request)
{
    struct error error;
    slot->asking_guards = request->kind == REQUEST_GUARDS;
    if (worker_send(&slot->worker, request, &slot->claim.locks))
        return;
    workers_stop(slot->slots->workers, &slot->worker, true);
    if (workers_start(slot->slots->workers, &slot->worker, &error))
        worker_send(&slot->worker, request, &slot->claim.locks);
    else
        fail(slot, &error);
}

/* Returns whether there is a member left that has work. */
static bool find_member(struct slot *slot)
{
    for (; slot->at < slot->decision.len; slot->at++)
        if (slot->decision.items[slot->at].state == JOB_RUN || slot->decision.items[slot->at].state == JOB_REREAD)
            return true;
    return false;
}

static bool decide(struct slot *slot)
{
    struct error error;
    bool as_queued;
    if (!job_decide_again(slot->run, slot->job, &slot->arena, &slot->decision, &as_queued, &error)) {
        fail(slot, &error);
        return false;
    }
    if (!as_queued || !find_member(slot)) {
        reconsider(slot);
        return false;
    }
    slot->decided = true;
    slot->ends = ARENA_ARRAY(&slot->arena, struct job_end, slot->decision.len);
    slot->pair = job_pair_id(slot->run, slot->job);
    return true;
}

static bool resolve_again(struct slot *slot)
{
    struct member *member = &slot->decision.items[slot->at];
    struct error error;
    if (!plan_resolve(slot->run->plan, member, &slot->arena, &error))
        fail(slot, &error);
    else if (member->resolved.blocked)
        cut_short(slot, true, member->resolved.blocked);
    else
        return true;
    return false;
}

/* Between the members of a pair, the slot keeps its resources until these services are up. */
static void wait_for_services(struct slot *slot)
{
    services_leave(slot->slots->services, &slot->services);
    slot->waiting = true;
    if (slot->claim.demand.takes_turns) {
        slot->services = (struct ids){0};
        expand_services(slot->run->graph, slot->decision.items[slot->at].job, &slot->arena, &slot->services);
    }
}

/* A service has to start again first. */
static void try_again(struct slot *slot)
{
    if (slot->at && slot->ends[slot->at - 1].recorded)
        wait_for_services(slot);
    else
        reconsider(slot);
}

static void start_job(struct slot *slot)
{
    struct run *run = slot->run;
    if (signals_received() || (run->stopping && !slot->decided)) {
        cut_short(slot, false, NULL);
        return;
    }
    files_expire(run->store->files);
    if (!(slot->decided ? resolve_again : decide)(slot))
        return;
    const struct member *member = &slot->decision.items[slot->at];
    struct services *services = slot->slots->services;
    if (member->state == JOB_RUN && !services_are_current(services, &member->resolved)) {
        try_again(slot);
        return;
    }
    struct request request;
    const struct spec *spec = &request.spec;
    struct error error;
    if (!job_begin(run, member, &slot->claim, slot->pair, &slot->arena, &request, &error)) {
        fail(slot, &error);
        return;
    }
    uint32_t warmup = graph_target(run->graph, member->job)->warmup;
    if (warmup && member->state == JOB_RUN && services_are_cold(services, &member->resolved))
        request.spec.warmup = warmup;
    struct strings logs = {0};
    if (member->state == JOB_RUN && spec->argv.len)
        logs = spec_logs(&slot->arena, member->resolved.scope->paths.dir, spec->stdout_name, spec->stderr_name);
    run->observer->job_started(run->observer->context, member->job, &logs);
    send_request(slot, &request);
}

static void start_member(struct slot *slot)
{
    if (slot->claim.guards.len)
        send_request(slot,
                     &(struct request){REQUEST_GUARDS, slot->run->store->paths.root, .guards = slot->claim.guards});
    else
        start_job(slot);
}

static void next_member(struct slot *slot)
{
    slot->at++;
    if (find_member(slot)) {
        (slot->claim.demand.takes_turns ? wait_for_services : start_member)(slot);
    } else if (is_rereading(slot)) {
        reconsider(slot);
    } else {
        job_settle_unit(slot->run, &slot->decision, slot->ends, &slot->arena);
        release(slot);
    }
}

static void take_record(struct slot *slot, const struct record *record)
{
    struct member *member = &slot->decision.items[slot->at];
    slot->ends[slot->at] = job_take_record(slot->run, member, record, &slot->arena);
    if (member->state == JOB_RUN)
        services_note_record(slot->slots->services, &member->resolved, record, slot->ends[slot->at].current);
    if (!slot->ends[slot->at].current)
        slot->at = slot->decision.len - 1;
    next_member(slot);
}

/* Returns how often that has happened to the unit. */
static size_t note_spoiled(struct slot *slot)
{
    size_t times = 0;
    VEC_ADD(&slot->run->arena, &slot->slots->spoiled, slot->job);
    VEC_EACH (job, &slot->slots->spoiled)
        times += *job == slot->job;
    return times;
}

static void take_busy(struct slot *slot, const struct reply *reply)
{
    struct run *run = slot->run;
    bool give_up = reply->kind == REPLY_GUARD_FAILED ||
                   resources_guard_busy(run->resources, &slot->claim, reply->guard, reply->text);
    if (!slot->asking_guards) {
        run_notice(run, "the result of %s does not count: after it, %s",
                   slot->decision.items[slot->at].resolved.scope->name, reply->text);
        give_up |= note_spoiled(slot) > GUARD_MOST_RERUNS;
    }
    if (!give_up) {
        reconsider(slot);
        return;
    }
    run->summary->guard_stopped = true;
    run_stop(run, reply->text);
    cut_short(slot, true, reply->text);
}

static void take_reply(struct slot *slot, const struct reply *reply)
{
    job_heed_reply(slot->run, reply);
    if (reply->kind == REPLY_DONE && slot->asking_guards) {
        resources_guards_free(&slot->claim);
        start_job(slot);
    } else if (reply->kind == REPLY_DONE) {
        take_record(slot, reply->record);
    } else if (reply->kind == REPLY_BUSY || reply->kind == REPLY_GUARD_FAILED) {
        take_busy(slot, reply);
    } else if (reply->kind == REPLY_UNSERVED) {
        try_again(slot);
    } else if (reply->kind == REPLY_STALE) {
        plan_reread_failed(slot->run->plan, slot->decision.items[slot->at].job);
        reconsider(slot);
    } else if (reply->kind == REPLY_BROKEN) {
        cut_short(slot, false, NULL);
    } else {
        /* A worker that was told to end its job takes no more. */
        if (reply->kind == REPLY_UNFINISHED)
            workers_stop(slot->slots->workers, &slot->worker, true);
        cut_short(slot, reply->kind == REPLY_BLOCKED, signals_received() ? NULL : reply->text);
    }
}

static void report_end(const struct slot *slot)
{
    struct run *run = slot->run;
    files_expire(run->store->files);
    if (!slot->asking_guards)
        run->observer->job_ended(run->observer->context, slot->decision.items[slot->at].job);
}

static void take_answer(struct slot *slot)
{
    struct reply reply = workers_receive(slot->slots->workers, &slot->worker, &slot->arena);
    report_end(slot);
    take_reply(slot, &reply);
}

/* Leaves a worker that has not ended its job in time to go on trying. */
static void abandon(struct slot *slot)
{
    run_notice(slot->run, "process %d is still trying to end a job, and holds its locks until it has",
               slot->worker.pid);
    workers_stop(slot->slots->workers, &slot->worker, false);
    report_end(slot);
    cut_short(slot, false, NULL);
}

void slot_start(struct slot *slot, uint32_t job, const struct claim *claim)
{
    *slot = (struct slot){slot->run, slot->slots, slot->worker, slot->arena, .busy = true, .job = job, .claim = *claim};
    slot->services = claim->demand.services;
    services_enter(slot->slots->services, &slot->services);
    slot->slots->busy++;
    slot->run->exclusive = claim->demand.exclusive;
    start_member(slot);
}

/* False if the pair has to wait on. */
static bool resume(struct slot *slot, double *retry_at)
{
    struct services *services = slot->slots->services;
    struct member *member = &slot->decision.items[slot->at];
    struct refusal refusal = {0};
    enum services_standing standing = services_ask(services, &slot->services, &refusal.why);
    if (standing == SERVICES_FAILED) {
        /* The service may be an earlier member's, which is no longer needed. */
        slot->services = (struct ids){0};
        if (!plan_heed_services(slot->run->plan, member)) {
            expand_services(slot->run->graph, member->job, &slot->arena, &slot->services);
            if (services_ask(services, &slot->services, &refusal.why) == SERVICES_FAILED)
                cut_short(slot, false, "another build overwrote the files of its service; build in $dir");
            return true;
        }
    }
    if (slot->run->stopping || standing == SERVICES_BLOCKED || member->state == JOB_WAITING) {
        cut_short(slot, standing == SERVICES_BLOCKED, refusal.why);
    } else if (standing == SERVICES_UP || standing == SERVICES_FAILED) {
        slot->waiting = false;
        services_enter(services, &slot->services);
        (standing == SERVICES_UP ? start_member : next_member)(slot);
    } else if (standing == SERVICES_BUSY) {
        return false;
    } else {
        enum claim_result result = services_start(services, &slot->services, true, &refusal);
        *retry_at = fmin(*retry_at, refusal.retry_at);
        if (result == CLAIM_OUTSIDE || (result == CLAIM_IN_USE && !slots_are_still(slot->slots)))
            return false;
        if (result != CLAIM_TAKEN)
            cut_short(slot, true, refusal.why ? refusal.why : "its services cannot get their resources");
    }
    return true;
}

bool slots_resume(struct slots *slots, bool *pair_waits, double *retry_at)
{
    *pair_waits = false;
    VEC_EACH (slot, &slots->all) {
        if ((*slot)->waiting && (!*pair_waits || slots->run->stopping) && resume(*slot, retry_at))
            return true;
        *pair_waits |= (*slot)->waiting;
    }
    return false;
}

size_t slots_busy(const struct slots *slots)
{
    return slots->busy;
}

bool slots_are_still(const struct slots *slots)
{
    VEC_EACH (slot, &slots->all)
        if ((*slot)->busy && !(*slot)->waiting)
            return false;
    return !services_are_changing(slots->services);
}

bool slots_take_turns(const struct slots *slots)
{
    VEC_EACH (slot, &slots->all)
        if ((*slot)->busy && (*slot)->claim.demand.takes_turns)
            return true;
    return false;
}

void slots_watch(const struct slots *slots, struct waits *waits)
{
    VEC_EACH (slot, &slots->all)
        VEC_PUSH(&waits->descriptors, {(*slot)->busy && !(*slot)->waiting ? (*slot)->worker.socket : -1, POLLIN, 0});
    services_watch(slots->services, waits);
}

void slots_collect(struct slots *slots, const struct pollfd *events, bool abandoning)
{
    services_collect(slots->services, events + slots->all.len, abandoning);
    for (size_t i = 0; i < slots->all.len; i++) {
        if (events[i].revents)
            take_answer(slots->all.items[i]);
        else if (slots->all.items[i]->busy && abandoning)
            abandon(slots->all.items[i]);
    }
}

void slots_cancel(struct slots *slots, bool hurry)
{
    VEC_EACH (slot, &slots->all)
        if ((*slot)->busy)
            worker_cancel(&(*slot)->worker, hurry);
    services_cancel(slots->services, hurry);
}
