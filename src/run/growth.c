#include "run/growth.h"

#include "recipe/choosing.h"
#include "run/folders.h"
#include "run/ready.h"
#include "run/signals.h"
#include "search/rounds.h"

static void take_in(struct run *run, uint32_t first_cell, uint32_t first_job, struct arena *arena)
{
    struct error error;
    struct ids reopened = {0};
    if (!plan_follow_graph(run->plan, arena, &reopened, &error) ||
        !folders_empty_deleted_cells(run->plan, first_cell, &error))
        run_fail(run, &error);
    ready_follow_graph(run, &reopened);
    for (uint32_t job = first_job; job < run->graph->jobs.len; job++)
        VEC_ADD(arena, &reopened, job);
    VEC_EACH (job, &reopened)
        if (graph_unit(run->graph, job).items[0] == *job)
            ready_wake(run, *job);
}

/* Returns whether anything has changed. Choosing takes the processor, so it waits for an exclusive job. */
static bool next_rounds(struct run *run, struct search *search)
{
    if (!search || !search->running || run->exclusive)
        return false;
    struct arena arena = {0};
    struct strings warnings = {0};
    struct error error;
    uint32_t cells = (uint32_t)run->graph->cells.len, jobs = (uint32_t)run->graph->jobs.len;
    bool grew;
    if (!search_advance(search, run->stopping || signals_received(), &arena, &warnings, &grew, &error))
        run_fail(run, &error);
    VEC_EACH (warning, &warnings)
        run_notice(run, "%s", *warning);
    if (grew)
        take_in(run, cells, jobs, &arena);
    if (!search->running)
        ready_wake_late(run);
    arena_release(&arena);
    return grew || !search->running;
}

bool growth_advance(struct run *run)
{
    bool any = false;
    for (ready_advance(run); next_rounds(run, rounds_search(run->plan)); ready_advance(run))
        any = true;
    return any;
}

bool growth_may_reach(const struct run *run, const struct cell *cell)
{
    const struct search *search = rounds_search(run->plan);
    if (!search || cell->axes & run->graph->recipe->search->over)
        return false;
    for (size_t group = 0; group < run->graph->search_groups.len; group++)
        if (search->groups[group].is_running &&
            graph_cells_agree(&run->graph->search_groups.items[group], cell, cell->axes))
            return true;
    return false;
}
