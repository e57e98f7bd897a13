#include "plan/services.h"

#include "expand/service.h"
#include "files/inputs.h"
#include "store/status.h"

bool services_resolve(struct plan *plan, struct arena *arena, struct resolved *resolved, struct error *error)
{
    struct ids jobs = {0};
    struct hash commands = {{0}};
    expand_services(plan->graph, resolved->scope->job, arena, &jobs);
    if (!jobs.len)
        return true;
    VEC_EACH (job, &jobs) {
        struct member service = {.job = *job};
        if (!plan_resolve(plan, &service, arena, error))
            return false;
        if (!resolved->blocked)
            resolved->blocked = service.resolved.blocked;
        inputs_add(&commands, graph_target(plan->graph, *job)->name, service.resolved.command_hash);
        VEC_ADD(arena, &resolved->services, service.resolved);
        VEC_ADD(arena, &resolved->ignore, service.resolved.scope->paths.dir);
    }
    struct fields key = {0};
    for (size_t i = 0; i < resolved->command_key.len; i++)
        VEC_ADD(arena, &key, resolved->command_key.fields[i]);
    VEC_ADD(arena, &key, {"services", value_text(arena_strdup(arena, hash_format(commands).text))});
    resolved->command_key = value_map(key.items, key.len);
    return true;
}

struct hash services_key(const struct plan *plan, const struct resolved *resolved, size_t need)
{
    struct ids jobs = graph_group(plan->graph, graph_needed(plan->graph, resolved->scope->job, need));
    struct hash sum = {{0}};
    VEC_EACH (service, &resolved->services)
        if (ids_contain(&jobs, service->scope->job))
            inputs_add(&sum, "", service->run_key);
    return sum;
}

static bool check_cluster(const struct graph *graph, uint32_t job, const struct ids *all, struct arena *arena,
                          struct error *error)
{
    const struct target *target = graph_target(graph, job);
    VEC_EACH (service, all) {
        if (graph_is_submitted(graph, *service) == graph_is_submitted(graph, job))
            continue;
        error_at(error, target->at, "Slurm would run only one of '%s' and its service '%s'", target->name,
                 graph_target(graph, *service)->name);
        error_hint(error, "give local: true to both, or to neither");
        return false;
    }
    if (all->len < 2 || !graph_is_submitted(graph, job))
        return true;
    error_at(error, target->at, "%s%s needs %zu instances of services, and a Slurm job runs only one",
             graph->jobs.items[job].pair == NO_ID ? "" : "the pair of ", graph_job_name(graph, job, arena), all->len);
    error_hint(error, "run xbench inside an allocation, with the local executor");
    return false;
}

bool services_check(struct plan *plan, uint32_t job, struct arena *arena, struct error *error)
{
    const struct graph *graph = plan->graph;
    struct ids unit = graph_unit(graph, &job), own = {0}, all = {0};
    expand_services(graph, job, arena, &own);
    if (!own.len || graph_target(graph, job)->serves)
        return true;
    VEC_EACH (member, &unit)
        expand_services(graph, *member, arena, &all);
    return check_cluster(graph, job, &all, arena, error) && expand_services_fit(graph, unit, &own, arena, error);
}

bool plan_service_is_down(const struct plan *plan, uint32_t job)
{
    const struct job_plan *service = &plan->jobs[job];
    return plan->outcomes[job].settled && !plan->outcomes[job].passed && !service->unneeded &&
           service->state != JOB_RUN && service->state != JOB_REREAD;
}

bool plan_heed_services(const struct plan *plan, struct member *member)
{
    if (member->state != JOB_RUN && member->state != JOB_BLOCKED)
        return false;
    VEC_EACH (service, &member->resolved.services) {
        const struct outcome *outcome = &plan->outcomes[service->scope->job];
        if (plan_service_is_down(plan, service->scope->job)) {
            member->state = status_is(outcome->status, STATUS_PENDING) ? JOB_WAITING : JOB_SKIPPED;
            member->blamed = outcome->cause == NO_ID ? service->scope->job : outcome->cause;
            return true;
        }
    }
    return false;
}

static void conclude(struct plan *plan, uint32_t job, bool has_result, uint32_t cause)
{
    plan->jobs[job].unneeded = true;
    if (!has_result && cause != NO_ID) {
        plan_set_skipped(plan, job, cause);
        return;
    }
    plan_leave(plan, job, has_result ? JOB_FRESH : JOB_SKIPPED, has_result ? NULL : "no client had to run");
    plan->outcomes[job].status = status_names[has_result ? STATUS_PASS : STATUS_SKIPPED];
    plan->outcomes[job].passed = has_result;
    plan->outcomes[job].expected = !has_result;
}

/* What a service's clients came to. */
struct clients_seen {
    bool has_result, pending, skipped;
    uint32_t cause;
};

void plan_conclude_services(struct plan *plan)
{
    const struct graph *graph = plan->graph;
    if (!graph->recipe->has_services)
        return;
    struct arena arena = {0};
    struct clients_seen *seen = ARENA_ARRAY(&arena, struct clients_seen, graph->jobs.len);
    struct ids services = {0};
    for (uint32_t job = 0; job < graph->jobs.len; job++, services.len = 0) {
        const struct outcome *outcome = &plan->outcomes[job];
        enum job_state state = plan->jobs[job].state;
        if (!graph_target(graph, job)->serves)
            expand_services(graph, job, &arena, &services);
        VEC_EACH (service, &services) {
            struct clients_seen *clients = &seen[*service];
            clients->has_result |= outcome->result || state == JOB_REREAD;
            clients->pending |= outcome->selected && (state == JOB_RUN || state == JOB_WAITING);
            if (outcome->cause != NO_ID && outcome->cause != *service) {
                clients->skipped = true;
                clients->cause = outcome->cause;
            }
        }
    }
    for (uint32_t job = 0; job < graph->jobs.len; job++) {
        plan->jobs[job].wanted = seen[job].pending && !plan_service_is_down(plan, job);
        if (graph_target(graph, job)->serves && plan->jobs[job].state == JOB_RUN && !seen[job].pending &&
            (seen[job].has_result || plan->outcomes[job].selected))
            conclude(plan, job, seen[job].has_result, seen[job].skipped ? seen[job].cause : NO_ID);
    }
    arena_release(&arena);
}

bool plan_service_will_start(const struct plan *plan, uint32_t job)
{
    return plan->jobs[job].wanted;
}

void plan_reopen(struct plan *plan, uint32_t job)
{
    plan_leave(plan, job, JOB_RUN, NULL);
    plan->outcomes[job].settled = plan->jobs[job].unneeded = false;
}
