#include "search/next_round.h"

#include "recipe/choosing.h"
#include "search/bisect.h"
#include "search/judge.h"
#include "table/stats.h"

#include <float.h>
#include <math.h>

struct finder {
    const struct plan *plan;
    const struct search_keys *keys;
    struct group_space *space;
    const struct chosen_list *tried;
    size_t room; /* that is left of the budget */
    struct arena *arena;
    struct next_round *next;
};

static bool is_new(const struct finder *finder, const uint32_t *point)
{
    size_t size = finder->space->space.axes * sizeof *point;
    VEC_EACH (chosen, finder->tried)
        if (memcmp(chosen->point, point, size) == 0)
            return false;
    VEC_EACH (other, &finder->next->points)
        if (memcmp(*other, point, size) == 0)
            return false;
    return true;
}

static void add_point(const struct finder *finder, const uint32_t *point)
{
    if (finder->next->points.len < finder->room && is_new(finder, point))
        VEC_ADD(finder->arena, &finder->next->points,
                arena_copy(finder->arena, point, finder->space->space.axes * sizeof *point));
}

static void add_starts(const struct finder *finder)
{
    uint32_t point[SPACE_MOST_AXES], missing;
    for (size_t i = 0; i < node_item_count(finder->keys->start); i++)
        if (group_space_find_values(finder->space, node_to_value(finder->arena, node_item(finder->keys->start, i)),
                                    point, &missing))
            add_point(finder, point);
}

uint32_t next_round_best(const struct plan *plan, const struct chosen_list *tried)
{
    uint32_t best = NO_ID;
    double least = NAN;
    VEC_EACH (chosen, tried) {
        double cost = judge_cost(plan, &plan_graph(plan)->recipe->search->goal, chosen->cell);
        if (!isnan(cost) && !(cost >= least)) {
            least = cost;
            best = chosen->cell;
        }
    }
    return best;
}

static const char *why_no_best(const struct finder *finder)
{
    const struct goal *goal = &finder->keys->goal;
    struct error error = {.message = "it is NaN"};
    if (!goal->expr)
        return "a sample has no goal";
    VEC_EACH (chosen, finder->tried) {
        if (judge_cell(finder->plan, goal, chosen->cell).kind != CELL_PASSED)
            continue;
        judge_value(finder->plan, goal, chosen->cell, 0, finder->arena, &error);
        return arena_printf(finder->arena, "no cell has a number for '%s': %s", goal->text,
                            error_line(&error, finder->arena));
    }
    return "no cell passed";
}

static void tune(const struct finder *finder)
{
    struct next_round *next = finder->next;
    if (finder->room) {
        struct trial *trials = ARENA_ARRAY(finder->arena, struct trial, finder->tried->len);
        for (size_t i = 0; i < finder->tried->len; i++)
            trials[i] = (struct trial){finder->tried->items[i].point,
                                       judge_cost(finder->plan, &finder->keys->goal, finder->tried->items[i].cell)};
        struct proposal_request request = {trials, finder->tried->len,
                                           finder->room < finder->keys->batch ? finder->room : finder->keys->batch,
                                           finder->keys->seed};
        next->too_sparse = propose(&finder->space->space, &request, finder->arena, &next->points) == SPACE_TOO_SPARSE;
    }
    if (next->points.len || !finder->tried->len)
        return;
    next->answer = next_round_best(finder->plan, finder->tried);
    next->reason = next->answer == NO_ID ? why_no_best(finder) : NULL;
}

/* The positions on the searched axis that the conditions leave, which a bisection counts as places. */
struct places {
    uint32_t count;
    struct ids positions; /* empty if each is its own place */
};

static struct places find_places(const struct finder *finder)
{
    struct space *space = &finder->space->space;
    struct places places = {.count = space->count(space, NULL, 0)};
    if (!graph_search_is_thinned(finder->space->graph))
        return places;
    for (uint32_t position = 0; position < places.count; position++)
        if (space->count(space, &position, 1))
            VEC_ADD(finder->arena, &places.positions, position);
    places.count = (uint32_t)places.positions.len;
    return places;
}

static uint32_t position_of(const struct places *places, uint32_t place)
{
    return places->positions.len ? places->positions.items[place] : place;
}

static uint32_t place_of(const struct places *places, uint32_t position)
{
    uint32_t place = places->positions.len ? 0 : position;
    while (position_of(places, place) != position)
        place++;
    return place;
}

static double probe_value(const struct finder *finder, uint32_t cell)
{
    const struct goal *goal = &finder->keys->goal;
    struct judgement judgement = judge_cell(finder->plan, goal, cell);
    bool is_step = finder->keys->kind == SEARCH_STEP;
    if (judgement.kind == CELL_FAILED && plan_outcomes(finder->plan)[judgement.job].expected)
        return is_step ? INFINITY : 1;
    if (is_step) {
        /* A measured infinity is a level like any other, and no failure. */
        double cost = judge_cost(finder->plan, goal, cell);
        return isinf(cost) ? copysign(DBL_MAX, cost) : cost;
    }
    struct error ignored;
    struct value holds = judge_value(finder->plan, goal, cell, 0, finder->arena, &ignored);
    if (holds.kind == VALUE_NULL)
        return NAN;
    return value_is_true(holds) == (finder->keys->kind == SEARCH_FIRST);
}

/* The median's interval; or, of too few repetitions for one, their range. */
static void bound_goal(const struct finder *finder, uint32_t cell, double *low, double *high)
{
    const struct graph *graph = plan_graph(finder->plan);
    struct ids jobs = graph_jobs_under(graph, finder->keys->goal.leads.items[0], &graph->cells.items[cell]);
    double *samples = ARENA_ARRAY(finder->arena, double, jobs.len);
    size_t count = 0;
    for (uint32_t rep = 1; rep <= jobs.len && !plan_outcomes(finder->plan)[jobs.items[rep - 1]].absent; rep++)
        if (!isnan(samples[count] = judge_number(finder->plan, &finder->keys->goal, cell, rep)))
            count++;
    stats_sort(samples, count);
    *low = count ? samples[0] : NAN;
    *high = count ? samples[count - 1] : NAN;
    stats_median_interval(samples, count, low, high);
}

/* Of the last cell from `low` to `high` that says nothing. */
static const char *why_silent(const struct finder *finder, const struct probe *probes, uint32_t low, uint32_t high)
{
    const struct goal *goal = &finder->keys->goal;
    for (size_t i = finder->tried->len; i--;) {
        uint32_t cell = finder->tried->items[i].cell;
        if (!isnan(probes[i].value) || probes[i].place < low || probes[i].place >= high)
            continue;
        if (judge_cell(finder->plan, goal, cell).kind == CELL_FAILED)
            return " (only an 'expected' failure counts as past the edge)";
        struct error error = {.message = "it is NaN"};
        judge_value(finder->plan, goal, cell, 0, finder->arena, &error);
        return arena_printf(finder->arena, " (%s)", error_line(&error, finder->arena));
    }
    return "";
}

/* NULL if a step has two ends that differ. */
static const char *why_no_step(const struct finder *finder, const struct bisection *bisection,
                               const struct probe *probes)
{
    const char *goal = finder->keys->goal.text;
    if (!bisection->ends[0])
        return arena_printf(finder->arena, "there are no two ends with a number for '%s'%s", goal,
                            why_silent(finder, probes, 0, UINT32_MAX));
    if (isinf(bisection->ends[0]->value))
        return "the first cell already fails";
    if (bisection->ends[0]->value == bisection->ends[1]->value)
        return arena_printf(finder->arena, "'%s' is the same at both ends", goal);
    double low[2], high[2];
    for (size_t end = 0; end < 2; end++)
        bound_goal(finder, finder->tried->items[bisection->ends[end] - probes].cell, &low[end], &high[end]);
    if (isfinite(bisection->ends[1]->value) && low[0] <= high[1] && low[1] <= high[0])
        return arena_printf(finder->arena, "the repetitions of '%s' at the two ends cannot be told apart", goal);
    return NULL;
}

static const char *describe_place(const struct finder *finder, const struct places *places, uint32_t place)
{
    finder->space->space.count(&finder->space->space, NULL, 0);
    return arena_strdup(finder->arena,
                        value_string(finder->arena, finder->space->lists[0].items[position_of(places, place)]));
}

static void conclude(const struct finder *finder, const struct places *places, const struct bisection *bisection,
                     const struct probe *probes)
{
    struct next_round *next = finder->next;
    bool is_last = finder->keys->kind == SEARCH_LAST;
    uint32_t low = bisection->low - is_last, high = bisection->high - is_last;
    if (low != high) {
        next->reason = arena_printf(finder->arena, "the answer lies between %s and %s: %s%s",
                                    describe_place(finder, places, low == NO_ID ? 0 : low),
                                    describe_place(finder, places, high < places->count ? high : places->count - 1),
                                    bisection->next_count ? "the budget is used up" : "the cells there tell nothing",
                                    why_silent(finder, probes, bisection->low, bisection->high));
        return;
    }
    for (size_t i = 0; i < finder->tried->len; i++)
        if (probes[i].place == low)
            next->answer = finder->tried->items[i].cell;
    if (next->answer == NO_ID)
        next->reason =
            arena_printf(finder->arena, "'%s' does not hold at the %s value; if it holds for %s ones, use '%s'",
                         finder->keys->goal.text, is_last ? "first" : "last", is_last ? "later" : "earlier",
                         is_last ? "first" : "last");
}

static void bisect(const struct finder *finder)
{
    struct places places = find_places(finder);
    size_t count = finder->tried->len;
    if (finder->space->failed || !places.count)
        return;
    struct probe *probes = ARENA_ARRAY(finder->arena, struct probe, count);
    for (size_t i = 0; i < count; i++)
        probes[i] = (struct probe){place_of(&places, finder->tried->items[i].point[0]),
                                   probe_value(finder, finder->tried->items[i].cell)};
    bool is_step = finder->keys->kind == SEARCH_STEP;
    struct bisection bisection = (is_step ? bisect_step : bisect_edge)(places.count, probes, count);
    if (is_step && (bisection.ends[0] || !bisection.next_count))
        finder->next->reason = why_no_step(finder, &bisection, probes);
    for (size_t i = 0; i < bisection.next_count && !finder->next->reason; i++)
        add_point(finder, &(uint32_t){position_of(&places, bisection.next[i])});
    if (!finder->next->points.len && !finder->next->reason)
        conclude(finder, &places, &bisection, probes);
}

bool next_round_find(const struct plan *plan, struct group_space *space, const struct chosen_list *tried,
                     struct arena *arena, struct next_round *next)
{
    const struct search_keys *keys = space->graph->recipe->search;
    struct finder finder = {plan, keys, space, tried, keys->budget - tried->len, arena, next};
    *next = (struct next_round){.answer = NO_ID};
    add_starts(&finder);
    if (!next->points.len)
        (search_bisects(keys) ? bisect : tune)(&finder);
    if (!next->points.len && !tried->len && !next->reason)
        next->reason = "the group has no cell";
    return !space->failed;
}
