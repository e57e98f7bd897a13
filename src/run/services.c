#include "run/services.h"

#include "base/text.h"
#include "expand/service.h"
#include "run/growth.h"
#include "run/job_steps.h"
#include "run/ready.h"
#include "run/signals.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DEATHS = 2 };

enum instance_state {
    INSTANCE_DOWN,
    INSTANCE_CLAIMED, /* it has its resources, and waits for the services that it needs */
    INSTANCE_GUARDS,
    INSTANCE_STARTING,
    INSTANCE_UP,
    INSTANCE_STOPPING,
    INSTANCE_GONE, /* but a client has yet to end */
};

struct instance {
    uint32_t job;
    struct ids needs;
    struct demand demand;
    uint32_t port; /* if the recipe fixes it */
    struct service_deaths deaths;
    char last_death[300];
    const char *given_up;

    /* For one start. */
    enum instance_state state;
    struct arena arena;
    struct claim claim;
    struct worker worker;
    struct decision decision;
    uint32_t clients, asked_in;
    bool has_more_clients; /* as far as was known when its last one left */
    bool called_off;       /* it was stopped before it was ready */
    struct ids warm_cells; /* by the first job of each */
};

struct services {
    struct run *run;
    struct workers *workers;
    VEC(struct instance *) of_job;
    VEC(struct instance *) live;
    uint32_t pass;
    char refusal[1024]; /* the last */
};

void service_deaths_note(struct service_deaths *deaths, const struct record *record)
{
    deaths->passed |= !record->result.reason;
    if (record->ended_by && text_equal(record->ended_by, ENDED_BY_SERVICE))
        deaths->excused |= record->result.expected;
}

bool service_deaths_close(struct service_deaths *deaths)
{
    uint32_t before = deaths->passed ? 0 : deaths->in_a_row;
    *deaths = (struct service_deaths){.in_a_row = before + (deaths->died && !deaths->excused)};
    return deaths->in_a_row >= MOST_DEATHS;
}

const char *service_deaths_reason(const char *service, const char *last, struct arena *arena)
{
    return arena_printf(arena, "the service %s went down twice with no pass between (%s)", service, last);
}

struct services *services_new(struct run *run, struct workers *workers)
{
    struct services *services = ARENA_NEW(&run->arena, struct services);
    *services = (struct services){.run = run, .workers = workers};
    return services;
}

/* The plan has tried these keys, for each client. */
static struct instance *instance_of(struct services *services, uint32_t job)
{
    struct run *run = services->run;
    while (services->of_job.len <= job)
        VEC_ADD(&run->arena, &services->of_job, NULL);
    if (services->of_job.items[job])
        return services->of_job.items[job];
    struct instance *instance = services->of_job.items[job] = ARENA_NEW(&run->arena, struct instance);
    struct job_scope *scope = plan_scope(run->plan, job, &run->arena);
    struct limits limits;
    struct error ignored;
    instance->job = job;
    expand_services(run->graph, job, &run->arena, &instance->needs);
    expand_fixed_port(scope, &run->arena, &instance->port, &ignored);
    expand_limits(scope, &run->arena, &limits, &ignored);
    VEC_EACH (use, &limits.uses)
        demand_add(&instance->demand, &run->arena, *use);
    return instance;
}

static void show(const struct services *services, const struct instance *instance, const char *state)
{
    const struct run_observer *observer = services->run->observer;
    observer->service_changed(observer->context, instance->job, state);
}

/* No process of the instance's is left. */
static void finish(struct services *services, struct instance *instance)
{
    struct run *run = services->run;
    workers_stop(services->workers, &instance->worker, true);
    resources_release(run->resources, &instance->claim);
    run->observer->job_ended(run->observer->context, instance->job);
    instance->state = INSTANCE_GONE;
    if (instance->clients)
        return;
    if (service_deaths_close(&instance->deaths))
        instance->given_up = service_deaths_reason(graph_job_name(run->graph, instance->job, &instance->arena),
                                                   instance->last_death, &run->arena);
    arena_release(&instance->arena);
    instance->state = INSTANCE_DOWN;
}

static void stop(struct services *services, struct instance *instance)
{
    if (instance->state == INSTANCE_DOWN || instance->state >= INSTANCE_STOPPING)
        return;
    VEC_EACH (other, &services->live)
        if (ids_contain(&(*other)->needs, instance->job))
            stop(services, *other);
    worker_cancel(&instance->worker, false);
    instance->called_off = instance->state == INSTANCE_STARTING;
    if (instance->state == INSTANCE_CLAIMED) {
        finish(services, instance);
    } else if (instance->state == INSTANCE_UP) {
        instance->state = INSTANCE_STOPPING;
        show(services, instance, "stopping");
    }
}

static void note_death(struct instance *instance, const char *reason)
{
    instance->deaths.died = true;
    (void)snprintf(instance->last_death, sizeof instance->last_death, "%.*s", (int)text_fit(reason, strlen(reason), 70),
                   reason);
}

static void settle(struct services *services, struct instance *instance, struct job_end end)
{
    job_settle_unit(services->run, &instance->decision, &end, &instance->arena);
}

static void launch(struct services *services, struct instance *instance)
{
    struct run *run = services->run;
    struct request request;
    if (run->stopping ||
        !job_begin_service(run, instance->job, &instance->claim, &instance->arena, &instance->decision, &request)) {
        finish(services, instance);
        return;
    }
    const struct spec *spec = &request.spec;
    struct strings logs = spec_logs(&instance->arena, store_path(run->store, &instance->arena, spec->name),
                                    spec->stdout_name, spec->stderr_name);
    run->observer->job_started(run->observer->context, instance->job, &logs);
    show(services, instance, "starting");
    instance->state = INSTANCE_STARTING;
    worker_send(&instance->worker, &request, &instance->claim.locks);
}

/* Once the services that it needs are up. */
static void go_on(struct services *services, struct instance *instance)
{
    struct run *run = services->run;
    struct error error;
    VEC_EACH (need, &instance->needs) {
        enum instance_state state = instance_of(services, *need)->state;
        if (state == INSTANCE_DOWN || state > INSTANCE_UP)
            finish(services, instance);
        if (state != INSTANCE_UP)
            return;
    }
    if (!workers_start(services->workers, &instance->worker, &error)) {
        run_fail(run, &error);
        finish(services, instance);
    } else if (instance->claim.guards.len) {
        instance->state = INSTANCE_GUARDS;
        worker_send(&instance->worker,
                    &(struct request){REQUEST_GUARDS, run->store->paths.root, .guards = instance->claim.guards},
                    &instance->claim.locks);
    } else {
        launch(services, instance);
    }
}

/* `live` is in the order of the starts, so each comes after those that it needs. */
static void advance(struct services *services)
{
    size_t kept = 0;
    VEC_EACH (instance, &services->live) {
        if ((*instance)->state == INSTANCE_CLAIMED)
            go_on(services, *instance);
        if ((*instance)->state != INSTANCE_DOWN)
            services->live.items[kept++] = *instance;
    }
    services->live.len = kept;
}

void services_begin_pass(struct services *services)
{
    advance(services);
    services->pass++;
}

enum services_standing services_ask(struct services *services, const struct ids *set, const char **why)
{
    enum services_standing standing = SERVICES_UP;
    bool stopping = false;
    VEC_EACH (job, set) {
        struct instance *instance = instance_of(services, *job);
        enum services_standing own = SERVICES_BUSY;
        instance->asked_in = services->pass;
        stopping |= instance->state >= INSTANCE_STOPPING;
        if (instance->given_up) {
            own = SERVICES_BLOCKED;
            *why = instance->given_up;
        } else if (plan_service_is_down(services->run->plan, *job) ||
                   plan_state(services->run->plan, *job) == JOB_WAITING) {
            own = SERVICES_FAILED;
        } else if (instance->state == INSTANCE_DOWN) {
            own = SERVICES_ABSENT;
        } else if (instance->state == INSTANCE_UP &&
                   instance->clients < graph_target(services->run->graph, *job)->clients) {
            own = SERVICES_UP;
        }
        standing = own > standing ? own : standing;
    }
    return stopping && standing == SERVICES_ABSENT ? SERVICES_BUSY : standing;
}

/* Which instances are in the way: those, outside `spared`, that meet any condition which is set. */
struct want {
    struct ids spared;
    bool force;
    bool all;
    const struct target *target;
    uint32_t port;
    struct demand demand;        /* it has one of these resources */
    bool locks;                  /* it holds a lock file */
    const struct target *writer; /* it was built from what a job of this target wrote */
};

static bool is_in_the_way(const struct services *services, const struct instance *instance, const struct want *want)
{
    if (instance->state == INSTANCE_DOWN || ids_contain(&want->spared, instance->job))
        return false;
    VEC_EACH (use, &want->demand.uses)
        if (demand_amount(&instance->demand, use->resource))
            return true;
    return want->all || (want->locks && instance->claim.locks.len) || (want->port && instance->port == want->port) ||
           graph_target(services->run->graph, instance->job) == want->target ||
           (want->writer && plan_needs_writes_of(services->run->plan, instance->job, want->writer));
}

/* One at a time, the oldest first, so that no more are stopped than must be. Returns how many are in the way. */
static size_t evict(struct services *services, struct want want)
{
    size_t count = 0;
    bool one_is_stopping = false;
    struct instance *chosen = NULL;
    VEC_EACH (live, &services->live) {
        struct instance *instance = *live;
        if (!is_in_the_way(services, instance, &want))
            continue;
        count++;
        one_is_stopping |= instance->state >= INSTANCE_STOPPING;
        if (!chosen && instance->state == INSTANCE_UP && !instance->clients &&
            (want.force || instance->asked_in != services->pass))
            chosen = instance;
    }
    if (chosen && (want.all || !one_is_stopping))
        stop(services, chosen);
    return count;
}

void services_make_room(struct services *services, const struct demand *demand, enum claim_result refused, bool force)
{
    evict(services, (struct want){demand->services, force, .demand = *demand, .locks = refused == CLAIM_OUTSIDE});
}

bool services_allow(struct services *services, uint32_t job, bool force)
{
    return !evict(services, (struct want){.force = force, .writer = graph_target(services->run->graph, job)});
}

bool services_clear(struct services *services, const struct ids *set, bool force)
{
    return !evict(services, (struct want){*set, force, .all = true});
}

/* At most -j instances of a target are up, unless the set has more; and only one with each fixed port. */
static bool has_place(struct services *services, const struct instance *instance, const struct ids *set, bool force)
{
    const struct graph *graph = services->run->graph;
    struct want rivals = {*set, force, .target = graph_target(graph, instance->job)};
    size_t own = 0, others = 0;
    VEC_EACH (job, set)
        own += graph_target(graph, *job) == rivals.target;
    VEC_EACH (live, &services->live)
        others += is_in_the_way(services, *live, &rivals);
    if (evict(services, (struct want){*set, force, .port = instance->port}))
        return false;
    return !others || own + others <= services->run->options->slots || !evict(services, rivals);
}

enum claim_result services_start(struct services *services, const struct ids *set, bool force, struct refusal *refusal)
{
    struct run *run = services->run;
    *refusal = (struct refusal){.retry_at = INFINITY};
    advance(services);
    VEC_EACH (job, set)
        if (instance_of(services, *job)->state == INSTANCE_DOWN &&
            !has_place(services, instance_of(services, *job), set, force))
            return CLAIM_IN_USE;
    size_t first = services->live.len;
    enum claim_result result = CLAIM_TAKEN;
    for (size_t i = 0; i < set->len && result == CLAIM_TAKEN; i++) {
        struct instance *instance = instance_of(services, set->items[i]);
        if (instance->state != INSTANCE_DOWN)
            continue;
        VEC_ADD(&run->arena, &services->live, instance);
        result = resources_claim(run->resources, &instance->demand, &instance->arena, &instance->claim, refusal);
        if (result == CLAIM_IN_USE || result == CLAIM_OUTSIDE)
            evict(services, (struct want){*set, force, .demand = instance->demand, .locks = result == CLAIM_OUTSIDE});
    }
    if (refusal->why && result != CLAIM_TAKEN) {
        (void)snprintf(services->refusal, sizeof services->refusal, "%s", refusal->why);
        refusal->why = services->refusal;
    }
    for (size_t i = first; i < services->live.len; i++) {
        struct instance *instance = services->live.items[i];
        instance->warm_cells = (struct ids){0};
        instance->has_more_clients = true;
        instance->called_off = false;
        if (result == CLAIM_TAKEN) {
            instance->state = INSTANCE_CLAIMED;
        } else {
            resources_release(run->resources, &instance->claim);
            arena_release(&instance->arena);
        }
    }
    advance(services);
    return result;
}

void services_enter(struct services *services, const struct ids *set)
{
    VEC_EACH (job, set)
        instance_of(services, *job)->clients++;
}

void services_leave(struct services *services, const struct ids *set)
{
    VEC_EACH (job, set) {
        struct instance *instance = instance_of(services, *job);
        instance->has_more_clients = false;
        if (!--instance->clients && instance->state == INSTANCE_GONE)
            finish(services, instance);
    }
}

bool services_are_current(struct services *services, const struct resolved *client)
{
    bool current = true;
    VEC_EACH (service, &client->services) {
        struct instance *instance = instance_of(services, service->scope->job);
        if (instance->state == INSTANCE_UP &&
            !hash_equal(instance->decision.items[0].resolved.run_key, service->run_key)) {
            note_death(instance, "one of its inputs changed while it was up");
            stop(services, instance);
        }
        current = current && instance->state == INSTANCE_UP;
    }
    return current;
}

bool services_are_cold(struct services *services, const struct resolved *client)
{
    const struct graph *graph = services->run->graph;
    uint32_t job = client->scope->job;
    uint32_t first = graph_jobs_under(graph, graph->jobs.items[job].target, graph_cell(graph, job)).items[0];
    bool cold = false;
    VEC_EACH (service, &client->services) {
        struct instance *instance = instance_of(services, service->scope->job);
        if (!ids_contain(&instance->warm_cells, first)) {
            VEC_ADD(&instance->arena, &instance->warm_cells, first);
            cold = true;
        }
    }
    return cold;
}

void services_note_record(struct services *services, const struct resolved *client, const struct record *record,
                          bool current)
{
    VEC_EACH (service, &client->services) {
        struct instance *instance = instance_of(services, service->scope->job);
        service_deaths_note(&instance->deaths, record);
        if (!current && instance->clients == 1)
            stop(services, instance);
    }
}

static bool has_unsettled_client(const struct run *run, uint32_t service)
{
    struct arena arena = {0};
    struct ids set = {0};
    const struct outcome *outcomes = plan_outcomes(run->plan);
    for (uint32_t job = 0; job < run->graph->jobs.len && !ids_contain(&set, service); job++) {
        set.len = 0;
        if (!outcomes[job].settled && !graph_target(run->graph, job)->serves)
            expand_services(run->graph, job, &arena, &set);
    }
    bool found = ids_contain(&set, service) || growth_may_reach(run, graph_cell(run->graph, service));
    arena_release(&arena);
    return found;
}

void services_tidy(struct services *services, bool all)
{
    VEC_EACH (live, &services->live) {
        struct instance *instance = *live;
        if (instance->clients || (!all && (instance->asked_in == services->pass || instance->has_more_clients)))
            continue;
        instance->has_more_clients = !all && has_unsettled_client(services->run, instance->job);
        if (!instance->has_more_clients)
            stop(services, instance);
    }
    advance(services);
}

size_t services_live(const struct services *services)
{
    return services->live.len;
}

bool services_are_changing(const struct services *services)
{
    VEC_EACH (instance, &services->live)
        if ((*instance)->state != INSTANCE_UP && (*instance)->state != INSTANCE_DOWN)
            return true;
    return false;
}

static void take_guards(struct services *services, struct instance *instance, const struct reply *reply)
{
    struct run *run = services->run;
    if (reply->kind == REPLY_DONE) {
        resources_guards_free(&instance->claim);
        launch(services, instance);
        return;
    }
    if (reply->kind == REPLY_GUARD_FAILED ||
        (reply->kind == REPLY_BUSY &&
         resources_guard_busy(run->resources, &instance->claim, reply->guard, reply->text))) {
        run->summary->guard_stopped = true;
        run_stop(run, reply->text);
        ready_reopen(run, instance->job);
        ready_give_up(run, instance->job, JOB_BLOCKED, reply->text);
    }
    finish(services, instance);
}

static void take_start(struct services *services, struct instance *instance, const struct reply *reply)
{
    struct run *run = services->run;
    struct job_end end = {.blocked = reply->kind == REPLY_BLOCKED, .reason = signals_received() ? NULL : reply->text};
    files_expire(run->store->files);
    if (reply->record)
        end = job_take_record(run, &instance->decision.items[0], reply->record, &instance->arena);
    /* If one that it needs has gone down, the next try may go better; and a start that was called off is no failure. */
    if (reply->kind != REPLY_UNSERVED && !(reply->kind == REPLY_UNFINISHED && instance->called_off))
        settle(services, instance, end);
    if (!reply->record || reply->record->result.reason) {
        finish(services, instance);
        return;
    }
    instance->state = INSTANCE_UP;
    show(services, instance, "up");
    if (!end.current)
        stop(services, instance);
}

static void take_reply(struct services *services, struct instance *instance)
{
    struct run *run = services->run;
    struct reply reply = workers_receive(services->workers, &instance->worker, &instance->arena);
    job_heed_reply(run, &reply);
    if (instance->state == INSTANCE_GUARDS) {
        take_guards(services, instance, &reply);
    } else if (instance->state == INSTANCE_STARTING) {
        take_start(services, instance, &reply);
    } else if (reply.kind == REPLY_DONE) {
        /* It has stopped, and its record now lists all that it wrote. */
        struct cause cause;
        struct error error;
        if (reply.record &&
            !plan_take_record(run->plan, &instance->decision.items[0], reply.record, &instance->arena, &cause, &error))
            run_fail(run, &error);
        finish(services, instance);
    } else {
        if (reply.kind != REPLY_UNSERVED)
            note_death(instance, reply.text);
        run_notice(run, "the service %s went down: %s", instance->decision.items[0].resolved.scope->name, reply.text);
        stop(services, instance);
        if (!instance->worker.pid)
            finish(services, instance);
    }
}

void services_watch(const struct services *services, struct waits *waits)
{
    VEC_EACH (instance, &services->live)
        VEC_PUSH(&waits->descriptors, {(*instance)->worker.pid ? (*instance)->worker.socket : -1, POLLIN, 0});
}

void services_collect(struct services *services, const struct pollfd *events, bool abandon)
{
    for (size_t i = 0; i < services->live.len; i++) {
        struct instance *instance = services->live.items[i];
        if (instance->worker.pid && events[i].revents) {
            take_reply(services, instance);
        } else if (instance->worker.pid && abandon) {
            run_notice(services->run, "process %d is still trying to end a service, and holds its locks until it has",
                       instance->worker.pid);
            workers_stop(services->workers, &instance->worker, false);
            finish(services, instance);
        }
    }
}

void services_cancel(struct services *services, bool hurry)
{
    VEC_EACH (instance, &services->live) {
        stop(services, *instance);
        worker_cancel(&(*instance)->worker, hurry);
    }
}
