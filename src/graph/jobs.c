/* Numbers the jobs in the order in which they start, and finds the groups that they wait for. */
#include "graph/private.h"

/* As many as 5 million jobs would have with 20 needs each. */
enum { MOST_EDGES = 100 * 1000 * 1000 };

/* A target's cells, sorted into sets that agree on some axes. */
struct partition {
    uint32_t target;
    struct cell_index index;
    uint32_t *leader; /* for each place in the target's cells, the first place of its set */
    uint32_t *sizes;  /* at a leader's place, how many its set has */
    uint32_t *groups; /* at a leader's place, the group of its set's jobs */
};

static struct partition partition_make(const struct graph *graph, uint32_t target, axis_set axes, struct arena *scratch)
{
    const struct ids *cells = &graph->tables->target_cells[target];
    bool is_whole = axes == graph->recipe->targets.items[target].axes;
    struct partition partition = {.target = target,
                                  .index = is_whole ? graph->tables->target_index[target]
                                                    : cell_index_make(scratch, graph->cells.items, cells, axes),
                                  .leader = ARENA_ARRAY(scratch, uint32_t, cells->len),
                                  .sizes = ARENA_ARRAY(scratch, uint32_t, cells->len)};
    for (uint32_t i = 0; i < cells->len; i++) {
        partition.leader[i] = is_whole ? i : cell_index_find(&partition.index, &graph->cells.items[cells->items[i]]);
        partition.sizes[partition.leader[i]]++;
    }
    return partition;
}

/* The batches of a paired target, by the sets that run together. */
struct pairing {
    struct partition sets;
    uint32_t *start;       /* at a leader's place, where its set starts in `batches` */
    struct batch *batches; /* set by set, each in cell order */
};

static struct pairing *pair_batches(const struct graph *graph, struct batches *batches, struct arena *scratch)
{
    const struct recipe *recipe = graph->recipe;
    struct pairing *pairings = ARENA_ARRAY(scratch, struct pairing, recipe->targets.len);
    for (uint32_t id = 0; id < recipe->targets.len; id++) {
        const struct target *target = &recipe->targets.items[id];
        size_t count = graph->tables->target_cells[id].len;
        if (target->paired == NO_ID)
            continue;
        struct pairing *pairing = &pairings[id];
        pairing->sets = partition_make(graph, id, target->axes & ~axis_bit(target->paired), scratch);
        pairing->start = ARENA_ARRAY(scratch, uint32_t, count);
        pairing->batches = ARENA_ARRAY(scratch, struct batch, count);
        for (uint32_t i = 0, end = 0; i < count; i++)
            pairing->start[i] = end += pairing->sets.sizes[i];
    }
    /* Filling each set from its end leaves `start` at its start. */
    for (size_t i = batches->len; i-- > 0;) {
        struct batch *batch = &batches->items[i];
        struct pairing *pairing = &pairings[batch->target];
        if (!pairing->batches)
            continue;
        batch->place = cell_index_find(&graph->tables->target_index[batch->target], &graph->cells.items[batch->cell]);
        pairing->batches[--pairing->start[pairing->sets.leader[batch->place]]] = *batch;
    }
    return pairings;
}

static uint32_t add_job(struct graph *graph, const struct batch *batch, uint32_t rep, uint32_t pair)
{
    uint32_t job = (uint32_t)graph->jobs.len;
    VEC_PUSH(&graph->jobs, {.target = batch->target, .cell = batch->cell, .rep = rep, .pair = pair});
    graph->members.items[batch->first + rep - 1] = job;
    return job;
}

static void add_pair(struct graph *graph, const struct pairing *pairing, uint32_t leader, uint32_t rep)
{
    uint32_t count = pairing->sets.sizes[leader], group = graph_add_group(graph, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct batch *batch = &pairing->batches[pairing->start[leader] + (i + rep - 1) % count];
        graph->members.items[graph->groups.items[group].first + i] = add_job(graph, batch, rep, group);
    }
}

static int compare_cells(const void *first, const void *second, void *cells)
{
    uint32_t i = *(const uint32_t *)first, k = *(const uint32_t *)second;
    const struct cell *a = (const struct cell *)cells + i, *b = (const struct cell *)cells + k;
    for (axis_set rest = a->axes | b->axes; rest; rest &= rest - 1) {
        uint32_t axis = axes_first(rest);
        if ((a->axes ^ b->axes) & axis_bit(axis))
            return a->axes & axis_bit(axis) ? 1 : -1;
        if (a->positions[axis] != b->positions[axis])
            return a->positions[axis] < b->positions[axis] ? -1 : 1;
    }
    return (i > k) - (i < k);
}

/* The cells from `first_new` on are at the end of the list, and the others are in order. */
static void merge_new_cells(struct graph *graph, struct ids *list, uint32_t first_new)
{
    size_t old = list->len, end = list->len;
    while (old && list->items[old - 1] >= first_new)
        old--;
    size_t added = list->len - old;
    if (!added)
        return;
    uint32_t *sorted = arena_copy(&graph->tables->indexes, list->items + old, added * sizeof *sorted);
    qsort_r(sorted, added, sizeof *sorted, compare_cells, graph->cells.items);
    while (added) {
        bool takes_old = old && compare_cells(&list->items[old - 1], &sorted[added - 1], graph->cells.items) > 0;
        list->items[--end] = takes_old ? list->items[--old] : sorted[--added];
    }
}

static void index_cells(struct graph *graph)
{
    const struct recipe *recipe = graph->recipe;
    struct graph_tables *tables = graph->tables;
    uint32_t first_new = (uint32_t)graph->cell_order.len;
    while (recipe->search && graph->cell_order.len < graph->cells.len)
        VEC_PUSH(&graph->cell_order, (uint32_t)graph->cell_order.len);
    merge_new_cells(graph, &graph->cell_order, first_new);
    tables->target_index = ARENA_ARRAY(&tables->indexes, struct cell_index, recipe->targets.len);
    for (size_t i = 0; i < recipe->targets.len; i++) {
        if (recipe->search)
            merge_new_cells(graph, &tables->target_cells[i], first_new);
        tables->target_index[i] = cell_index_make(&tables->indexes, graph->cells.items, &tables->target_cells[i],
                                                  recipe->targets.items[i].axes);
    }
}

static void list_target_jobs(struct graph *graph)
{
    const struct recipe *recipe = graph->recipe;
    graph->target_jobs = ARENA_ARRAY(&graph->tables->indexes, struct ids, recipe->targets.len);
    for (size_t i = 0; i < recipe->targets.len; i++) {
        size_t count = graph->tables->target_cells[i].len * recipe->targets.items[i].repeat;
        graph->target_jobs[i].items = ARENA_ARRAY(&graph->tables->indexes, uint32_t, count);
    }
    for (size_t nth = 0; nth < graph->cells.len; nth++) {
        struct ids own = graph_group(graph, graph->cells.items[graph_nth_cell(graph, nth)].jobs);
        VEC_EACH (job, &own) {
            struct ids *jobs = &graph->target_jobs[graph->jobs.items[*job].target];
            jobs->items[jobs->len++] = *job;
        }
    }
}

static void order_jobs(struct graph *graph, struct batches *batches)
{
    const struct recipe *recipe = graph->recipe;
    /* A plan takes as much room as the graph has. */
    if (!graph->jobs.cap) {
        graph->jobs.cap = graph->members.len;
        graph->jobs.items = xrealloc(graph->jobs.items, graph->jobs.cap, sizeof *graph->jobs.items);
    }
    struct arena scratch = {0};
    const struct pairing *pairings = pair_batches(graph, batches, &scratch);
    for (uint32_t rep = 1; batches->len; rep++) {
        size_t kept = 0;
        VEC_EACH (batch, batches) {
            const struct pairing *pairing = &pairings[batch->target];
            if (!pairing->batches)
                add_job(graph, batch, rep, NO_ID);
            else if (pairing->sets.leader[batch->place] == batch->place)
                add_pair(graph, pairing, batch->place, rep);
            if (recipe->targets.items[batch->target].repeat > rep)
                batches->items[kept++] = *batch;
        }
        batches->len = kept;
    }
    arena_release(&scratch);
}

static void make_groups(struct graph *graph, struct partition *partition, struct arena *scratch)
{
    size_t cells = graph->tables->target_cells[partition->target].len;
    size_t repeat = graph->recipe->targets.items[partition->target].repeat;
    const uint32_t *jobs = graph->target_jobs[partition->target].items;
    partition->groups = ARENA_ARRAY(scratch, uint32_t, cells);
    for (size_t i = 0; i < cells; i++) {
        uint32_t leader = partition->leader[i];
        if (leader == i) {
            partition->groups[i] = graph_add_group(graph, partition->sizes[i] * repeat);
            graph->groups.items[partition->groups[i]].count = 0;
        }
        struct group *group = &graph->groups.items[partition->groups[leader]];
        memcpy(graph->members.items + group->first + group->count, jobs + i * repeat, repeat * sizeof *jobs);
        group->count += (uint32_t)repeat;
    }
}

struct partitions {
    VEC_FIELDS(struct partition);
};

struct connector {
    struct graph *graph;
    struct arena scratch;
    struct partitions *partitions; /* for each target */
    uint32_t empty_group;
};

static const struct partition *groups_of(struct connector *connector, uint32_t target, axis_set shared)
{
    struct partitions *made = &connector->partitions[target];
    VEC_EACH (known, made)
        if (known->index.axes == shared)
            return known;
    struct partition partition = partition_make(connector->graph, target, shared, &connector->scratch);
    make_groups(connector->graph, &partition, &connector->scratch);
    VEC_ADD(&connector->scratch, made, partition);
    return &made->items[made->len - 1];
}

/* The repetitions of a cell wait for the same groups, so they share one run of `needed`. */
static void connect_target(struct connector *connector, uint32_t id)
{
    struct graph *graph = connector->graph;
    const struct target *target = &graph->recipe->targets.items[id];
    const struct ids *cells = &graph->tables->target_cells[id], *jobs = &graph->target_jobs[id];
    size_t first = graph->needed.len, width = target->needs.len;
    graph->needed.len += cells->len * width;
    for (size_t need = 0; need < width; need++) {
        uint32_t needed = target->needs.items[need].target;
        const struct partition *sets =
            groups_of(connector, needed, target->axes & graph->recipe->targets.items[needed].axes);
        for (size_t i = 0; i < cells->len; i++) {
            uint32_t leader = cell_index_find(&sets->index, &graph->cells.items[cells->items[i]]);
            graph->needed.items[first + i * width + need] =
                leader == NO_ID ? connector->empty_group : sets->groups[leader];
        }
    }
    for (size_t i = 0; width && i < jobs->len; i++)
        graph->jobs.items[jobs->items[i]].needs = (uint32_t)(first + i / target->repeat * width);
}

static bool connect_jobs(struct graph *graph, struct error *error)
{
    const struct recipe *recipe = graph->recipe;
    size_t edges = 0, gathered = 0;
    for (size_t i = 0; i < recipe->targets.len; i++) {
        const struct target *target = &recipe->targets.items[i];
        edges += graph->tables->target_cells[i].len * target->needs.len;
        VEC_EACH (need, &target->needs)
            gathered += need->gathers ? graph->target_jobs[need->target].len : 0;
        if (edges + gathered > MOST_EDGES)
            return FAIL_AT(error, target->at, "the jobs need one another in more than 100 million ways");
    }
    graph->needed = (struct ids){.items = ARENA_ARRAY(&graph->tables->indexes, uint32_t, edges), .cap = edges};
    struct connector connector = {.graph = graph, .empty_group = graph_add_group(graph, 0)};
    connector.partitions = ARENA_ARRAY(&connector.scratch, struct partitions, recipe->targets.len);
    for (uint32_t i = 0; i < recipe->targets.len; i++)
        connect_target(&connector, i);
    arena_release(&connector.scratch);
    return true;
}

bool graph_add_jobs(struct graph *graph, struct batches *batches, struct error *error)
{
    arena_reset(&graph->tables->indexes);
    index_cells(graph);
    order_jobs(graph, batches);
    list_target_jobs(graph);
    graph->tables->own_groups = graph->groups.len;
    graph->tables->own_members = graph->members.len;
    return connect_jobs(graph, error);
}

void graph_disconnect_jobs(struct graph *graph)
{
    graph->groups.len = graph->tables->own_groups;
    graph->members.len = graph->tables->own_members;
}
