#include "graph/graph.h"

#include "graph/cell_names.h"
#include "expand/expand.h"
#include "graph/job_frame.h"
#include "graph/tables.h"

uint32_t graph_add_group(struct graph *graph, size_t count)
{
    struct ids *members = &graph->members;
    VEC_PUSH(&graph->groups, (struct group){(uint32_t)members->len, (uint32_t)count});
    members->len += count;
    while (members->cap < members->len)
        members->items = vec_grow(NULL, members->items, &members->cap, sizeof *members->items);
    return (uint32_t)graph->groups.len - 1;
}

static void release_graph(void *object)
{
    struct graph *graph = object;
    VEC_RELEASE(&graph->cells);
    VEC_RELEASE(&graph->groups);
    VEC_RELEASE(&graph->members);
    for (size_t i = 0; i < graph->tables->target_count; i++)
        VEC_RELEASE(&graph->tables->target_cells[i]);
}

static bool add_lock(const struct graph *graph, uint32_t resource, const char *device, struct arena *arena,
                     struct error *error)
{
    struct resource_rules rules;
    if (!resource_rules(graph->recipe, resource, device, arena, &rules, error))
        return false;
    struct strings *locks = &graph->tables->resources[resource].locks;
    if (rules.lock)
        VEC_ADD(arena, locks, rules.lock);
    graph->tables->has_locks |= rules.lock != NULL;
    return true;
}

static bool evaluate_resources(const struct graph *graph, struct arena *arena, struct error *error)
{
    const struct recipe *recipe = graph->recipe;
    graph->tables->resources = ARENA_ARRAY(arena, struct resource_facts, recipe->resources.len);
    for (uint32_t i = 0; i < recipe->resources.len; i++) {
        struct pool *pool = &graph->tables->resources[i].pool;
        if (!resource_pool(recipe, i, arena, pool, error) || !add_lock(graph, i, NULL, arena, error))
            return false;
        VEC_EACH (device, &pool->devices)
            if (!add_lock(graph, i, *device, arena, error))
                return false;
        graph->tables->has_prepare |= recipe->resources.items[i].keys->prepare != NULL;
    }
    return true;
}

/* These keys are otherwise evaluated only when a job starts or ends, which is late for a slip such as `timeout: 5min`.
 */
static bool try_late_keys(const struct graph *graph, uint32_t job, struct arena *scratch, struct error *error)
{
    struct job_scope *scope = job_scope_new(scratch, graph, job);
    struct limits limits;
    struct publications publish;
    struct value options;
    return (expand_limits(scope, scratch, &limits, error) || error->kind == ERROR_NOT_YET) &&
           (expand_publish(scope, scratch, &publish, error) || error->kind == ERROR_NOT_YET) &&
           (expand_slurm(scope, scratch, &options, error) || error->kind == ERROR_NOT_YET);
}

static bool limits_vary(const struct target *target)
{
    static const enum target_key keys[] = {KEY_TIMEOUT, KEY_STALL, KEY_USES, KEY_SLURM};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (target->keys->of[keys[i]] && target->keys->of[keys[i]]->reach.axes)
            return true;
    return false;
}

static bool try_targets(const struct graph *graph, struct error *error)
{
    struct arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < graph->recipe->targets.len; i++) {
        const struct target *target = &graph->recipe->targets.items[i];
        const struct ids *jobs = &graph->target_jobs[i];
        size_t step = limits_vary(target) ? target->repeat : jobs->len;
        for (size_t nth = 0; ok && nth < jobs->len; nth += step) {
            ok = try_late_keys(graph, jobs->items[nth], &scratch, error);
            arena_reset(&scratch);
        }
    }
    arena_release(&scratch);
    return ok;
}

const struct graph *graph_build(struct arena *arena, const struct recipe *recipe, struct error *error)
{
    struct graph *graph = ARENA_NEW(arena, struct graph);
    graph->recipe = recipe;
    graph->tables = ARENA_NEW(arena, struct graph_tables);
    graph->tables->target_count = recipe->targets.len;
    graph->tables->target_cells = ARENA_ARRAY(arena, struct ids, recipe->targets.len);
    arena_defer(arena, release_graph, graph);
    struct batches batches = {0};
    bool ok = evaluate_resources(graph, arena, error) && graph_find_cells(graph, arena, &batches, error);
    if (ok)
        graph_order_jobs(graph, arena, &batches);
    VEC_RELEASE(&batches);
    ok = ok && cell_names_check(graph, error) && graph_connect_jobs(graph, arena, error) && try_targets(graph, error);
    return ok ? graph : NULL;
}

const char *graph_job_name(const struct graph *graph, uint32_t job, struct arena *arena)
{
    return job_path(graph, job, "", arena);
}

struct ids graph_jobs_under(const struct graph *graph, uint32_t target, const struct cell *cell)
{
    const struct target *wanted = &graph->recipe->targets.items[target];
    uint32_t place =
        axes_cover(cell->axes, wanted->axes) ? cell_index_find(&graph->tables->target_index[target], cell) : NO_ID;
    if (place == NO_ID)
        return (struct ids){0};
    return (struct ids){.items = graph->target_jobs[target].items + (size_t)place * wanted->repeat,
                        .len = wanted->repeat};
}

/* A --where condition sees the names of the top level, and `target`. */
struct where_scope {
    struct scope scope;
    struct job_frame *frame;
};

static bool look_up_where(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                          struct error *error)
{
    struct job_scope *job = &((struct where_scope *)scope)->frame->job;
    if (strcmp(use->name, "target") == 0 && !names_find(job->graph->recipe->keys->names, "target"))
        return scope_finish_lookup(use, value_text(graph_target(job->graph, job->job)->name), out, error);
    return job->scope.lookup(&job->scope, use, arena, out, error);
}

static bool check_where_names(const struct names *names, const struct name_uses *uses, struct error *error)
{
    VEC_EACH (use, uses) {
        const struct name *name = names_find(names, use->name);
        if (!name && strcmp(use->name, "target") != 0) {
            names_refuse_unknown(names, use, error);
            if (!strstr(error->hint, "did you mean"))
                error_hint(error, "text needs quotes, as in --where \"AXIS == '%s'\"", use->name);
            return false;
        }
        if (name && name->reach.flags & (REACH_TARGET | REACH_DEVICE | REACH_RESULT))
            return FAIL_AT(error, use->at, "--where chooses cells before they run, so it cannot use '%s'", use->name);
    }
    return true;
}

bool graph_job_fits(const struct graph *graph, uint32_t job, const struct expr *where, struct arena *scratch,
                    bool *fits, struct error *error)
{
    const struct names *names = graph->recipe->keys->names;
    struct name_uses uses = {0};
    expr_names(where, scratch, &uses);
    *fits = false;
    if (!check_where_names(names, &uses, error))
        return false;
    if (!axes_cover(graph_cell(graph, job)->axes, names_reach(names, &uses).axes))
        return true;
    struct where_scope scope = {{.lookup = look_up_where, .root = graph->recipe->root},
                                job_frame(job_scope_new(scratch, graph, job))};
    scope.frame->resolver.names = names;
    struct value value;
    if (!expr_eval(where, &scope.scope, scratch, &value, error))
        return error->kind == ERROR_NULL;
    *fits = value_is_true(value);
    return true;
}
