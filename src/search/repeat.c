#include "search/repeat.h"

#include "plan/plan.h"
#include "recipe/choosing.h"
#include "search/judge.h"
#include "table/stats.h"

#include <math.h>

/* Each look at the interval is a chance to stop on one that is narrow by luck. So a round adds a third, and ends on a
 * count whose interval is at its most cautious: one more sample would move the bounds inward. */
uint32_t repeat_next_count(uint32_t count)
{
    if (count < STATS_LEAST_FOR_INTERVAL)
        return STATS_LEAST_FOR_INTERVAL;
    for (count += count / 3; stats_beyond_interval(count + 1) == stats_beyond_interval(count);)
        count++;
    return count;
}

bool repeat_is_enough(double *samples, size_t count, double within)
{
    double low, high;
    stats_sort(samples, count);
    if (!stats_median_interval(samples, count, &low, &high))
        return false;
    double median = stats_median(samples, count);
    return low == high || (isfinite(median) && fmax(median - low, high - median) <= within * fabs(median));
}

/* In rising order of precedence among the sides of a pair. */
enum round_end { ROUND_UNKNOWN, ROUND_ENOUGH, ROUND_SHORT, ROUND_LAST, ROUND_NOT_CURRENT };

struct repeats {
    const struct plan *plan;
    const struct graph *graph;
    uint8_t *ends;      /* by the job that is the last of its round */
    struct ids *counts; /* for each target, after each round */
};

struct repeats *repeats_new(struct arena *arena, const struct plan *plan)
{
    const struct graph *graph = plan_graph(plan);
    struct repeats repeats = {plan, graph, ARENA_ARRAY(arena, uint8_t, graph->jobs.len),
                              ARENA_ARRAY(arena, struct ids, graph->recipe->targets.len)};
    for (size_t i = 0; i < graph->recipe->targets.len; i++) {
        const struct target *target = &graph->recipe->targets.items[i];
        if (target->repeating)
            for (uint32_t count = target->repeating->least; count < target->repeat; count = repeat_next_count(count))
                VEC_ADD(arena, &repeats.counts[i], count);
    }
    return arena_copy(arena, &repeats, sizeof repeats);
}

static struct ids repetitions(const struct graph *graph, uint32_t job, uint32_t count)
{
    return (struct ids){graph_jobs_under(graph, graph->jobs.items[job].target, graph_cell(graph, job)).items, count, 0};
}

static bool take_samples(const struct repeats *repeats, uint32_t job, uint32_t count, double *samples)
{
    const struct goal *goal = &graph_target(repeats->graph, job)->repeating->goal;
    for (uint32_t i = 0; i < count; i++)
        if (isnan(samples[i] = judge_number(repeats->plan, goal, repeats->graph->jobs.items[job].cell, i + 1)))
            return false;
    return true;
}

/* `sides` are first repetitions, whose cells have all passed so far. */
static enum round_end weigh_samples(const struct repeats *repeats, struct ids sides, uint32_t count)
{
    double within = graph_target(repeats->graph, sides.items[0])->repeating->within;
    double *first = xcalloc(2 * (size_t)count, sizeof *first), *other = first + count;
    enum round_end end = take_samples(repeats, sides.items[0], count, first) ? ROUND_ENOUGH : ROUND_LAST;
    if (end == ROUND_ENOUGH && sides.len == 1 && !repeat_is_enough(first, count, within))
        end = ROUND_SHORT;
    for (size_t side = 1; side < sides.len && end != ROUND_LAST; side++) {
        if (!take_samples(repeats, sides.items[side], count, other)) {
            end = ROUND_LAST;
            break;
        }
        for (uint32_t i = 0; i < count; i++)
            other[i] = other[i] == first[i] ? 1 : other[i] / first[i];
        end = repeat_is_enough(other, count, within) ? end : ROUND_SHORT;
    }
    free(first);
    return end;
}

/* What the first `count` repetitions of the job's cell, and of those paired with it, came to; or else sets *awaited. */
static enum round_end weigh_round(struct repeats *repeats, uint32_t job, uint32_t count, uint32_t *awaited)
{
    uint32_t first = repetitions(repeats->graph, job, count).items[0];
    struct ids sides = graph_unit(repeats->graph, &first);
    uint32_t leader = sides.len > 1 ? sides.items[0] : first;
    uint8_t *known = &repeats->ends[repetitions(repeats->graph, leader, count).items[count - 1]];
    if (*known)
        return *known;
    struct ids present = {0};
    enum round_end end = ROUND_UNKNOWN;
    for (size_t side = 0; side < sides.len && *awaited == NO_ID; side++) {
        struct ids jobs = repetitions(repeats->graph, sides.items[side], count);
        struct judgement judgement = judge_jobs(repeats->plan, jobs);
        bool has_gap = false;
        for (size_t i = 0; i < count && judgement.kind == CELL_PASSED; i++)
            has_gap |= plan_outcomes(repeats->plan)[jobs.items[i]].absent;
        if (judgement.kind == CELL_UNSETTLED)
            *awaited = judgement.job;
        else if (judgement.kind == CELL_NO_RESULT)
            end = ROUND_NOT_CURRENT;
        else if (judgement.kind == CELL_FAILED || has_gap)
            end = end == ROUND_UNKNOWN ? ROUND_LAST : end;
        else if (judgement.kind == CELL_PASSED)
            VEC_PUSH(&present, sides.items[side]);
    }
    if (*awaited == NO_ID && end == ROUND_UNKNOWN)
        end = present.len ? weigh_samples(repeats, present, count) : ROUND_LAST;
    VEC_RELEASE(&present);
    *known = (uint8_t)(*awaited == NO_ID ? end : ROUND_UNKNOWN);
    return *known;
}

struct ruling repeats_rule(struct repeats *repeats, uint32_t job)
{
    const struct graph *graph = repeats->graph;
    uint32_t before = 0, awaited = NO_ID;
    VEC_EACH (count, &repeats->counts[graph->jobs.items[job].target])
        if (*count < graph->jobs.items[job].rep)
            before = *count;
    enum round_end end = weigh_round(repeats, job, before, &awaited);
    if (end == ROUND_UNKNOWN)
        return (struct ruling){RULING_WAIT, awaited};
    if (end == ROUND_SHORT)
        return ruling_of(RULING_TAKE);
    /* A wider `within` drops no result, and `--stale` shows all that the cell had. */
    bool follows_a_job = !plan_outcomes(repeats->plan)[repetitions(graph, job, before).items[before - 1]].absent;
    if (end == ROUND_NOT_CURRENT)
        return ruling_of(follows_a_job && plan_has_record(repeats->plan, job) ? RULING_PENDING : RULING_UNDECIDED);
    return ruling_of(follows_a_job ? RULING_KEEP : RULING_DROP);
}

bool repeats_fell_short(struct repeats *repeats, uint32_t job)
{
    uint32_t rep = repeats->graph->jobs.items[job].rep, awaited = NO_ID;
    return rep == graph_target(repeats->graph, job)->repeat && plan_outcomes(repeats->plan)[job].passed &&
           weigh_round(repeats, job, rep, &awaited) == ROUND_SHORT;
}
