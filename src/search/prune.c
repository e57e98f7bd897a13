#include "search/prune.h"

#include "base/text.h"
#include "recipe/choosing.h"
#include "recipe/compiled.h"
#include "search/cell_sets.h"
#include "search/judge.h"

/* The first cells of a set, as far as all their jobs are settled. */
struct settled_cells {
    size_t count;
    struct ids failures; /* their jobs that prune */
};

struct pruning {
    struct arena *arena;
    const struct plan *plan;
    uint32_t target;
    const struct prune_rule *rule;
    struct cell_sets sets;
    struct settled_cells *settled; /* for each set */
    uint32_t *places;              /* for each cell, in its set */
};

struct pruning *pruning_new(struct arena *arena, const struct plan *plan, uint32_t target,
                            const struct prune_rule *rule)
{
    const struct graph *graph = plan_graph(plan);
    struct pruning *pruning = ARENA_NEW(arena, struct pruning);
    axis_set others = graph->recipe->targets.items[target].axes & ~rule->axes;
    struct cell_sets sets = cell_sets_make(arena, graph, &(struct ids){&target, 1, 0}, others);
    *pruning = (struct pruning){arena,
                                plan,
                                target,
                                rule,
                                sets,
                                ARENA_ARRAY(arena, struct settled_cells, sets.sets.len),
                                ARENA_ARRAY(arena, uint32_t, graph->cells.len)};
    VEC_EACH (set, &sets.sets)
        for (uint32_t place = 0; place < set->len; place++)
            pruning->places[set->items[place]] = place;
    return pruning;
}

static bool lies_beyond(const struct pruning *pruning, const struct cell *cell, const struct cell *other)
{
    for (axis_set rest = pruning->rule->axes; rest; rest &= rest - 1)
        if (cell->positions[axes_first(rest)] < other->positions[axes_first(rest)])
            return false;
    return cell != other;
}

/* What a cell means for those beyond it. */
static struct ruling ruling_by(const struct pruning *pruning, const struct cell *cell)
{
    struct ids jobs = graph_jobs_under(plan_graph(pruning->plan), pruning->target, cell);
    struct judgement judgement = judge_jobs(pruning->plan, jobs);
    if (judgement.kind == CELL_UNSETTLED)
        return (struct ruling){RULING_WAIT, judgement.job};
    VEC_EACH (job, &jobs) {
        const struct outcome *outcome = &plan_outcomes(pruning->plan)[*job];
        if (outcome->result && !outcome->stale && text_equal(outcome->status, pruning->rule->status))
            return (struct ruling){RULING_PRUNE, *job};
    }
    return ruling_of(RULING_TAKE);
}

struct ruling pruning_rule(struct pruning *pruning, uint32_t job)
{
    const struct graph *graph = plan_graph(pruning->plan);
    const struct cell *cell = graph_cell(graph, job);
    uint32_t number = cell_sets_find(&pruning->sets, cell), place = pruning->places[graph->jobs.items[job].cell];
    const uint32_t *set = pruning->sets.sets.items[number].items;
    struct settled_cells *settled = &pruning->settled[number];
    for (; settled->count < place; settled->count++) {
        struct ruling ruling = ruling_by(pruning, &graph->cells.items[set[settled->count]]);
        if (ruling.kind == RULING_WAIT)
            break;
        if (ruling.kind == RULING_PRUNE)
            VEC_ADD(pruning->arena, &settled->failures, ruling.job);
    }
    struct ruling found = ruling_of(RULING_TAKE);
    for (size_t i = place; i > settled->count; i--) {
        const struct cell *other = &graph->cells.items[set[i - 1]];
        struct ruling ruling = lies_beyond(pruning, cell, other) ? ruling_by(pruning, other) : found;
        if (ruling.kind == RULING_WAIT)
            return ruling;
        found = ruling.kind == RULING_PRUNE ? ruling : found;
    }
    VEC_EACH (failure, &settled->failures)
        if (lies_beyond(pruning, cell, graph_cell(graph, *failure)))
            return (struct ruling){RULING_PRUNE, *failure};
    return found;
}
