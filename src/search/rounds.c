#include "search/rounds.h"

#include "base/clock.h"
#include "recipe/choosing.h"
#include "recipe/compiled.h"
#include "search/prune.h"
#include "search/repeat.h"
#include "search/winners.h"

#include <math.h>

struct target_rounds {
    struct winners *winners;
    struct pruning **prunings;
};

struct rounds {
    struct chooser chooser;
    const struct plan *plan;
    const struct graph *graph;
    struct search *search;
    double repeat_until;

    /* These are made when they are first needed, and hold until settled jobs change. */
    struct arena known;
    struct repeats *repeats;
    struct target_rounds *targets;
};

static struct target_rounds *of_target(struct rounds *rounds, uint32_t job)
{
    if (!rounds->targets)
        rounds->targets = ARENA_ARRAY(&rounds->known, struct target_rounds, rounds->graph->recipe->targets.len);
    return &rounds->targets[rounds->graph->jobs.items[job].target];
}

static struct repeats *repeats_of(struct rounds *rounds)
{
    if (!rounds->repeats)
        rounds->repeats = repeats_new(&rounds->known, rounds->plan);
    return rounds->repeats;
}

static struct ruling by_search(struct rounds *rounds, const struct target *target, uint32_t job)
{
    if (!target->is_late)
        return ruling_of(RULING_TAKE);
    if (rounds->search && rounds->search->running)
        return ruling_of(RULING_WAIT);
    if (rounds->search && search_has_ended(rounds->search, graph_cell(rounds->graph, job),
                                           target->best ? target->best->by : target->axes))
        return ruling_of(RULING_TAKE);
    return ruling_of(choosing_decides(target, rounds->graph->jobs.items[job].rep) ? RULING_UNDECIDED : RULING_PENDING);
}

/* A job is absent where one that it needs in its own cell is. */
static struct ruling by_needs(struct rounds *rounds, const struct target *target, uint32_t job)
{
    struct ruling ruling = ruling_of(RULING_TAKE);
    for (size_t i = 0; target->is_optional && i < target->needs.len; i++) {
        struct ids jobs = graph_group(rounds->graph, graph_needed(rounds->graph, job, i));
        const struct target *needed = &rounds->graph->recipe->targets.items[target->needs.items[i].target];
        if (!jobs.len || !axes_cover(target->axes, needed->axes) || !plan_outcomes(rounds->plan)[jobs.items[0]].absent)
            continue;
        if (plan_state(rounds->plan, jobs.items[0]) == JOB_UNCHOSEN)
            return ruling_of(RULING_DROP);
        ruling = ruling_of(RULING_UNDECIDED);
    }
    return ruling;
}

static struct ruling by_best(struct rounds *rounds, const struct target *target, uint32_t job)
{
    if (!target->best)
        return ruling_of(RULING_TAKE);
    struct target_rounds *own = of_target(rounds, job);
    if (!own->winners)
        own->winners = winners_new(&rounds->known, rounds->plan, target->best);
    return winners_rule(own->winners, job);
}

static struct ruling by_repeat(struct rounds *rounds, const struct target *target, uint32_t job)
{
    if (!target->repeating || rounds->graph->jobs.items[job].rep <= target->repeating->least)
        return ruling_of(RULING_TAKE);
    struct ruling ruling = repeats_rule(repeats_of(rounds), job);
    bool is_late =
        ruling.kind == RULING_TAKE && isfinite(rounds->repeat_until) && clock_steady() >= rounds->repeat_until;
    return is_late ? ruling_of(RULING_KEEP) : ruling;
}

static struct ruling by_prune(struct rounds *rounds, const struct target *target, uint32_t job)
{
    struct ruling found = ruling_of(RULING_TAKE);
    struct target_rounds *own = of_target(rounds, job);
    if (target->prunes.len && !own->prunings) {
        own->prunings = ARENA_ARRAY(&rounds->known, struct pruning *, target->prunes.len);
        for (size_t i = 0; i < target->prunes.len; i++)
            own->prunings[i] = pruning_new(&rounds->known, rounds->plan, rounds->graph->jobs.items[job].target,
                                           &target->prunes.items[i]);
    }
    for (size_t i = 0; i < target->prunes.len; i++) {
        struct ruling ruling = pruning_rule(own->prunings[i], job);
        if (ruling.kind == RULING_WAIT)
            return ruling;
        found = found.kind == RULING_TAKE ? ruling : found;
    }
    return found;
}

static struct ruling rule(struct chooser *chooser, uint32_t job)
{
    static struct ruling (*const judges[])(struct rounds *, const struct target *,
                                           uint32_t) = {by_search, by_needs, by_best, by_repeat, by_prune};
    struct rounds *rounds = (struct rounds *)chooser;
    struct ruling ruling = ruling_of(RULING_TAKE);
    for (size_t i = 0; i < COUNT_OF(judges) && ruling.kind == RULING_TAKE; i++)
        ruling = judges[i](rounds, graph_target(rounds->graph, job), job);
    return ruling;
}

static void forget(struct chooser *chooser)
{
    struct rounds *rounds = (struct rounds *)chooser;
    arena_reset(&rounds->known);
    rounds->repeats = NULL;
    rounds->targets = NULL;
    if (rounds->search)
        search_forget(rounds->search);
}

static void release(void *rounds)
{
    arena_release(&((struct rounds *)rounds)->known);
}

void rounds_new(struct arena *arena, struct plan *plan, struct search *search)
{
    struct rounds *rounds = ARENA_NEW(arena, struct rounds);
    *rounds = (struct rounds){{rule, forget}, plan, plan_graph(plan), search, .repeat_until = INFINITY};
    arena_defer(arena, release, rounds);
    plan_set_chooser(plan, &rounds->chooser);
}

struct search *rounds_search(const struct plan *plan)
{
    return plan_chooser(plan) ? ((struct rounds *)plan_chooser(plan))->search : NULL;
}

void rounds_end_repeating_at(struct plan *plan, double moment)
{
    if (plan_chooser(plan))
        ((struct rounds *)plan_chooser(plan))->repeat_until = moment;
}

void rounds_find_short(const struct plan *plan, struct arena *arena, struct ids *jobs)
{
    struct rounds *rounds = (struct rounds *)plan_chooser(plan);
    for (size_t target = 0; rounds && target < rounds->graph->recipe->targets.len; target++)
        VEC_EACH (job, &rounds->graph->target_jobs[target])
            if (rounds->graph->recipe->targets.items[target].repeating && plan_outcomes(plan)[*job].selected &&
                repeats_fell_short(repeats_of(rounds), *job))
                VEC_ADD(arena, jobs, *job);
}
