#include "search/cell_sets.h"

struct cell_sets cell_sets_make(struct arena *arena, const struct graph *graph, const struct ids *targets,
                                axis_set axes)
{
    struct ids cells = {0};
    bool *listed = ARENA_ARRAY(arena, bool, graph->cells.len);
    VEC_EACH (target, targets) {
        VEC_EACH (job, &graph->target_jobs[*target]) {
            uint32_t cell = graph->jobs.items[*job].cell;
            if (!listed[cell])
                VEC_ADD(arena, &cells, cell);
            listed[cell] = true;
        }
    }
    struct cell_sets sets = {.index = cell_index_make(arena, graph->cells.items, &cells, axes),
                             .numbers = ARENA_ARRAY(arena, uint32_t, cells.len)};
    for (uint32_t place = 0; place < cells.len; place++) {
        uint32_t first = cell_index_find(&sets.index, &graph->cells.items[cells.items[place]]);
        if (first == place) {
            sets.numbers[place] = (uint32_t)sets.sets.len;
            VEC_ADD(arena, &sets.sets, (struct ids){0});
        }
        VEC_ADD(arena, &sets.sets.items[sets.numbers[first]], cells.items[place]);
    }
    return sets;
}

uint32_t cell_sets_find(const struct cell_sets *sets, const struct cell *cell)
{
    uint32_t first = cell_index_find(&sets->index, cell);
    return first == NO_ID ? NO_ID : sets->numbers[first];
}
