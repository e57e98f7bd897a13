#include "run/slurm_state.h"

#include "base/clock.h"
#include "base/text.h"

static bool asks_for_gpus(struct value options)
{
    for (size_t i = 0; i < options.len; i++) {
        const struct field *option = &options.fields[i];
        if (text_starts(option->name, "gpus") ||
            (text_equal(option->name, "gres") && option->value.kind == VALUE_TEXT && strstr(option->value.text, "gpu")))
            return true;
    }
    return false;
}

/* Of two values for one option, sbatch takes the later. */
static struct strings sbatch_options(const struct target *target, struct value options, struct arena *arena)
{
    struct strings words = {0};
    VEC_ADD(arena, &words, arena_printf(arena, "--job-name=%s", target->name));
    if (target->exclusive && !value_find(options, "exclusive"))
        VEC_ADD(arena, &words, "--exclusive");
    for (size_t i = 0; i < options.len; i++) {
        const struct field *option = &options.fields[i];
        if (option->value.kind == VALUE_BOOL)
            VEC_ADD(arena, &words, arena_printf(arena, "--%s", option->name));
        else if (!text_equal(option->name, "pack"))
            VEC_ADD(arena, &words, arena_printf(arena, "--%s=%s", option->name, option->value.text));
    }
    return words;
}

/* A pair runs in one task, so its members must ask for the same. */
static bool options_of(const struct decision *decision, struct arena *arena, struct value *options, struct error *error)
{
    const struct member *first = NULL;
    VEC_EACH (member, decision) {
        struct value own;
        if (member->state != JOB_RUN)
            continue;
        if (!expand_slurm(member->resolved.scope, arena, &own, error))
            return false;
        if (first && !value_equal(own, *options))
            return FAIL_AT(error, graph_target(member->resolved.scope->graph, member->job)->at,
                           "%s and %s are paired, so they run in one task and must have the same `slurm` options",
                           first->resolved.scope->name, member->resolved.scope->name);
        first = member;
        *options = own;
    }
    return true;
}

static uint32_t number_lane(struct run *run, const struct lane *lane)
{
    struct slurm *slurm = run->slurm;
    struct buf key = {0};
    pack_strings(&key, &lane->options);
    pack_number(&key, lane->pack);
    VEC_EACH (grant, &lane->grants) {
        pack_number(&key, grant->resource);
        pack_number(&key, grant->amount);
    }
    uint32_t number = map_intern(&slurm->lane_keys, &run->arena, key.data, key.len);
    buf_release(&key);
    if (number < slurm->lanes.len)
        return number + 1;
    struct lane copy = {.time_limit = arena_strdup(&run->arena, lane->time_limit), .pack = lane->pack};
    VEC_EACH (option, &lane->options)
        VEC_ADD(&run->arena, &copy.options, arena_strdup(&run->arena, *option));
    VEC_EACH (grant, &lane->grants)
        VEC_ADD(&run->arena, &copy.grants, *grant);
    VEC_ADD(&run->arena, &slurm->lanes, copy);
    return number + 1;
}

bool slurm_enqueue(struct run *run, const struct decision *decision, const struct demand *demand, struct arena *arena,
                   struct error *error)
{
    struct slurm *slurm = run->slurm;
    uint32_t job = decision->items[0].job;
    struct value options = value_map(NULL, 0);
    if (!options_of(decision, arena, &options, error))
        return false;
    struct lane lane = {.options = sbatch_options(graph_target(run->graph, job), options, arena),
                        .time_limit = expand_slurm_time(options),
                        .pack = expand_slurm_pack(options)};
    struct demand counted = {0};
    VEC_EACH (use, &demand->uses) {
        const struct pool *pool = stock_pool(run->stock, use->resource);
        if (!pool->from_environment && !(pool->env && asks_for_gpus(options))) {
            VEC_ADD(arena, &counted.uses, *use);
            continue;
        }
        VEC_ADD(arena, &lane.grants, *use);
        /* The node must not take this host's list for Slurm's. */
        if (!strings_contain(&slurm->tracker.client.hidden, pool->env))
            VEC_ADD(&run->arena, &slurm->tracker.client.hidden, pool->env);
    }
    counted.lane = number_lane(run, &lane);
    struct lane *known = &slurm->lanes.items[counted.lane - 1];
    known->since = known->since > 0 ? known->since : clock_steady();
    queues_push(&slurm->ready, &counted, job);
    slurm->submit_wanted = true;
    return true;
}
