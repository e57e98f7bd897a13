#include "search/winners.h"

#include "recipe/choosing.h"
#include "search/cell_sets.h"
#include "search/judge.h"

#include <math.h>

struct entrant {
    double cost;
    uint32_t place, cell;
};

struct ranking {
    size_t judged; /* how many of the set's last cells */
    bool lacks_result, is_sorted;
    VEC(struct entrant) entrants;
};

struct winners {
    struct arena *arena;
    const struct plan *plan;
    const struct best_keys *best;
    struct cell_sets sets;
    struct ranking *rankings; /* for each set */
};

struct winners *winners_new(struct arena *arena, const struct plan *plan, const struct best_keys *best)
{
    struct cell_sets sets = cell_sets_make(arena, plan_graph(plan), &best->goal.leads, best->by);
    struct winners winners = {arena, plan, best, sets, ARENA_ARRAY(arena, struct ranking, sets.sets.len)};
    return arena_copy(arena, &winners, sizeof winners);
}

static int compare_entrants(const void *first, const void *second)
{
    const struct entrant *a = first, *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

/* Returns a job to wait for, or NO_ID. The last cell tends to end last. */
static uint32_t rank(struct winners *winners, const struct ids *cells, struct ranking *ranking)
{
    for (; ranking->judged < cells->len; ranking->judged++) {
        uint32_t place = (uint32_t)(cells->len - 1 - ranking->judged), cell = cells->items[place];
        struct judgement judgement = judge_cell(winners->plan, &winners->best->goal, cell);
        if (judgement.kind == CELL_UNSETTLED)
            return judgement.job;
        ranking->lacks_result |= judgement.kind == CELL_NO_RESULT;
        double cost = judge_cost(winners->plan, &winners->best->goal, cell);
        if (!isnan(cost))
            VEC_ADD(winners->arena, &ranking->entrants, {cost, place, cell});
    }
    if (!ranking->is_sorted)
        VEC_SORT(&ranking->entrants, compare_entrants);
    ranking->is_sorted = true;
    return NO_ID;
}

struct ruling winners_rule(struct winners *winners, uint32_t job)
{
    const struct graph *graph = plan_graph(winners->plan);
    const struct cell *cell = graph_cell(graph, job);
    uint32_t number = cell_sets_find(&winners->sets, cell);
    if (number == NO_ID)
        return ruling_of(RULING_DROP);
    struct ranking *ranking = &winners->rankings[number];
    uint32_t awaited = rank(winners, &winners->sets.sets.items[number], ranking);
    if (awaited != NO_ID)
        return (struct ruling){RULING_WAIT, awaited};
    if (ranking->lacks_result)
        return ruling_of(RULING_UNDECIDED);
    for (size_t i = 0; i < ranking->entrants.len && i < winners->best->top; i++) {
        const struct cell *winner = &graph->cells.items[ranking->entrants.items[i].cell];
        if (graph_cells_agree(cell, winner, cell->axes & winner->axes))
            return ruling_of(RULING_TAKE);
    }
    return ruling_of(RULING_DROP);
}
