#include "graph/graph.h"

#include "base/pack.h"
#include "graph/cell_names.h"
#include "graph/cell_walk.h"

#include <stdio.h>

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
    VEC_RELEASE(&graph->jobs);
    VEC_RELEASE(&graph->cell_order);
    VEC_RELEASE(&graph->groups);
    arena_release(&graph->tables->indexes);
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

struct graph *graph_build(struct arena *arena, const struct recipe *recipe, struct error *error)
{
    struct graph *graph = ARENA_NEW(arena, struct graph);
    graph->recipe = recipe;
    graph->tables = ARENA_NEW(arena, struct graph_tables);
    graph->tables->target_count = recipe->targets.len;
    graph->tables->target_cells = ARENA_ARRAY(arena, struct ids, recipe->targets.len);
    arena_defer(arena, release_graph, graph);
    struct cell_walk *walk = graph->tables->walk = cell_walk_new(graph, arena, error);
    bool ok = evaluate_resources(graph, arena, error) && cell_walk_all(walk) &&
              (!recipe->search || graph_prepare_search(graph, error)) && graph_add_jobs(graph, &walk->batches, error) &&
              cell_names_check(graph, error);
    if (!recipe->search)
        cell_walk_release(walk);
    return ok ? graph : NULL;
}

enum { MOST_UNHASHED_BYTES = 64 * 1024 };

/* A searched axis may have millions of values, so what is packed gives way to its hash now and then. */
void graph_digest_axes(const struct graph *graph, struct buf *out)
{
    for (size_t axis = 0; axis < graph->recipe->axes.len; axis++) {
        pack_number(out, VALUE_LIST);
        pack_number(out, graph->axis_values[axis].len);
        VEC_EACH (value, &graph->axis_values[axis]) {
            pack_value(out, *value);
            if (out->len > MOST_UNHASHED_BYTES) {
                struct hash hash = hash_bytes(out->data, out->len);
                buf_truncate(out, 0);
                pack_hash(out, hash);
            }
        }
    }
}

enum { REP_BYTES = sizeof ".4294967295" };

char *graph_job_path(const struct graph *graph, uint32_t job, const char *folder, struct arena *arena)
{
    const char *cell = graph_cell(graph, job)->name, *target = graph_target(graph, job)->name;
    size_t folder_len = strlen(folder), cell_len = strlen(cell), target_len = strlen(target);
    char *path = arena_alloc(arena, folder_len + cell_len + target_len + 2 + REP_BYTES);
    char *end = mempcpy(path, folder, folder_len);
    if (folder_len && end[-1] != '/')
        *end++ = '/';
    end = mempcpy(end, cell, cell_len);
    if (cell_len)
        *end++ = '/';
    end = mempcpy(end, target, target_len);
    *end = '\0';
    if (graph->jobs.items[job].rep > 1)
        (void)snprintf(end, REP_BYTES, ".%u", graph->jobs.items[job].rep);
    return path;
}

const char *graph_job_name(const struct graph *graph, uint32_t job, struct arena *arena)
{
    return graph_job_path(graph, job, "", arena);
}
