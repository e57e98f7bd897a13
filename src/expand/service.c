#include "expand/service.h"

#include "base/text.h"
#include "expand/private.h"
#include "graph/private.h"
#include "recipe/serve.h"

bool expand_fixed_port(struct job_scope *scope, struct arena *arena, uint32_t *port, struct error *error)
{
    const struct target *target = graph_target(scope->graph, scope->job);
    struct value value;
    *port = 0;
    if (target_port_source(target) != PORT_FIXED)
        return true;
    struct name_use use = {.name = "port", .at = names_find(target->keys->names, "port")->at};
    if (!scope->scope.lookup(&scope->scope, &use, arena, &value, error))
        return job_blame(scope, error);
    *port = spec_port_number(value);
    return *port ||
           FAIL_AT(error, use.at, "'port' is where the service '%s' listens, so it must be from 1 to 65535, not %s",
                   target->name, value_string(arena, value));
}

bool expand_service(struct job_scope *scope, struct arena *arena, struct service_spec *spec, struct error *error)
{
    const struct target *target = graph_target(scope->graph, scope->job);
    struct formula *const *of = target->keys->of;
    *spec = (struct service_spec){.match = target->keys->ready_match,
                                  .names_port = target_port_source(target) == PORT_EXTRACTED};
    if (!formula_texts(of[KEY_READY], &scope->scope, arena, &spec->ready, error) ||
        !formula_texts(of[KEY_SETUP], &scope->scope, arena, &spec->setup, error) ||
        !formula_texts(of[KEY_RESET], &scope->scope, arena, &spec->reset, error) ||
        !formula_texts(of[KEY_STOP], &scope->scope, arena, &spec->stop, error))
        return job_blame(scope, error);
    if (of[KEY_READY] && !spec->ready.len)
        return FAIL_AT(error, of[KEY_READY]->node->at, "the command is empty");
    spec->ready_text =
        spec->match ? spec->match : paths_fold(&scope->paths, arena, strings_join(arena, &spec->ready, " "));
    return expand_fixed_port(scope, arena, &spec->port, error);
}

void expand_services(const struct graph *graph, uint32_t job, struct arena *arena, struct ids *services)
{
    const struct target *target = graph_target(graph, job);
    for (size_t need = 0; need < target->needs.len; need++) {
        if (!target->needs.items[need].serves)
            continue;
        struct ids jobs = graph_group(graph, graph_needed(graph, job, need));
        VEC_EACH (service, &jobs) {
            if (ids_contain(services, *service))
                continue;
            expand_services(graph, *service, arena, services);
            VEC_ADD(arena, services, *service);
        }
    }
}

/* How much of one resource is asked for, and by how many at once. */
struct resource_sum {
    uint32_t services, holders, client, largest;
};

static bool add_uses(const struct graph *graph, uint32_t job, struct arena *arena, struct resource_sum *sums,
                     struct error *error)
{
    struct resource_uses uses;
    if (!command_resources(job_scope_new(arena, graph, job), arena, &uses, error))
        return false;
    for (size_t i = 0; i < uses.resources.len; i++) {
        struct resource_sum *sum = &sums[uses.resources.items[i]];
        uint32_t amount = uses.amounts.items[i];
        sum->largest = amount > sum->largest ? amount : sum->largest;
        if (graph_target(graph, job)->serves) {
            sum->services += amount;
            sum->holders++;
        } else if (amount > sum->client) {
            sum->client = amount;
        }
    }
    return true;
}

static bool has_one_lock(const struct resource_facts *facts)
{
    return facts->locks.len == 1 || (facts->locks.len > 2 && text_equal(facts->locks.items[1], facts->locks.items[2]));
}

static bool check_resources(const struct graph *graph, uint32_t job, const struct resource_sum *sums,
                            struct arena *arena, struct error *error)
{
    for (size_t i = 0; i < graph->recipe->resources.len; i++) {
        const struct resource_facts *facts = &graph->tables->resources[i];
        const char *name = graph->recipe->resources.items[i].name;
        uint32_t total = sums[i].services + sums[i].client;
        /* Slurm gives its own devices; and a job that asks for more than `auto` finds is blocked, as any is. */
        bool counts =
            !facts->pool.from_environment || (!graph_is_submitted(graph, job) && sums[i].largest <= facts->pool.count);
        if (counts && total > facts->pool.count)
            error_at(error, graph_target(graph, job)->at, "%s and its services use %u of '%s', which has only %u",
                     graph_job_name(graph, job, arena), total, name, facts->pool.count);
        else if (sums[i].holders + (sums[i].client > 0) > 1 && has_one_lock(facts))
            error_at(error, graph_target(graph, job)->at, "%s and its services cannot all hold the lock of '%s'",
                     graph_job_name(graph, job, arena), name);
        else
            continue;
        error_hint(error, "a service holds its 'uses' while it is up, so its clients need not list them");
        return false;
    }
    return true;
}

bool expand_services_fit(const struct graph *graph, struct ids unit, const struct ids *services, struct arena *arena,
                         struct error *error)
{
    struct resource_sum *sums = ARENA_ARRAY(arena, struct resource_sum, graph->recipe->resources.len);
    struct ids ports = {0};
    VEC_EACH (job, &unit)
        if (!add_uses(graph, *job, arena, sums, error))
            return false;
    VEC_EACH (service, services) {
        uint32_t port;
        if (!add_uses(graph, *service, arena, sums, error) ||
            (!expand_fixed_port(job_scope_new(arena, graph, *service), arena, &port, error) &&
             error->kind != ERROR_NOT_YET))
            return false;
        if (port && ids_contain(&ports, port))
            return FAIL_AT(error, graph_target(graph, unit.items[0])->at,
                           "%s needs two services at once that both have the port %u",
                           graph_job_name(graph, unit.items[0], arena), port);
        VEC_ADD(arena, &ports, port);
    }
    return check_resources(graph, unit.items[0], sums, arena, error);
}
