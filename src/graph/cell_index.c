#include "graph/cell_index.h"

#include "graph/private.h"

static bool agree(const uint32_t *a, const uint32_t *b, axis_set axes)
{
    for (; axes; axes &= axes - 1)
        if (a[axes_first(axes)] != b[axes_first(axes)])
            return false;
    return true;
}

bool graph_cells_agree(const struct cell *a, const struct cell *b, axis_set axes)
{
    return agree(a->choices, b->choices, axes);
}

static uint32_t *find_slot(const struct cell_index *index, const uint32_t *choices)
{
    uint64_t hash = 0;
    for (axis_set rest = index->axes; rest; rest &= rest - 1) {
        hash = (hash + choices[axes_first(rest)]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    size_t at = hash & index->mask;
    while (index->slots[at] && !agree(index->all[index->listed[index->slots[at] - 1]].choices, choices, index->axes))
        at = (at + 1) & index->mask;
    return &index->slots[at];
}

struct cell_index cell_index_make(struct arena *arena, const struct cell *all, const struct ids *listed, axis_set axes)
{
    size_t size = 2;
    while (axes && size < listed->len * 2)
        size *= 2;
    struct cell_index index = {all, listed->items, axes, ARENA_ARRAY(arena, uint32_t, size), size - 1};
    for (uint32_t i = 0; i < listed->len; i++) {
        uint32_t *slot = find_slot(&index, all[listed->items[i]].choices);
        if (!*slot)
            *slot = i + 1;
    }
    return index;
}

uint32_t cell_index_find(const struct cell_index *index, const struct cell *cell)
{
    return *find_slot(index, cell->choices) - 1;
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
