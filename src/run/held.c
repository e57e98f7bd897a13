#include "run/held.h"

#include "base/clock.h"
#include "files/input_sets.h"

#include <math.h>

struct moment {
    uint32_t job;
    uint64_t starts; /* how many jobs had started before */
};

struct held {
    VEC(struct moment) running, units;
    uint64_t starts;
    bool wants_look, urgent;
};

static void release(void *object)
{
    struct held *held = object;
    VEC_RELEASE(&held->running);
    VEC_RELEASE(&held->units);
}

struct held *held_new(struct run *run)
{
    struct held *held = ARENA_NEW(&run->arena, struct held);
    arena_defer(&run->arena, release, held);
    return held;
}

void held_note_start(struct run *run, uint32_t job)
{
    VEC_PUSH(&run->held->running, {job, run->held->starts++});
}

static bool any_runs_since(const struct run *run, uint64_t starts)
{
    VEC_EACH (other, &run->held->running)
        if (other->starts < starts && !plan_outcomes(run->plan)[other->job].settled)
            return true;
    return false;
}

void held_note_end(struct run *run, const struct decision *decision)
{
    struct held *held = run->held;
    VEC_EACH (member, decision)
        for (size_t i = held->running.len; i--;)
            if (held->running.items[i].job == member->job)
                held->running.items[i] = held->running.items[--held->running.len];
}

bool held_add(struct run *run, uint32_t job, bool may_be_scratch, bool urgent)
{
    struct held *held = run->held;
    bool wants_look = isfinite(input_sets_due(plan_input_sets(run->plan)));
    held->wants_look |= wants_look;
    held->urgent |= wants_look && urgent;
    if (may_be_scratch || wants_look)
        VEC_PUSH(&held->units, {job, may_be_scratch ? held->starts : 0});
    return may_be_scratch || wants_look;
}

double held_deadline(const struct run *run)
{
    if (!run->held->wants_look || run->exclusive)
        return INFINITY;
    double due = input_sets_due(plan_input_sets(run->plan));
    return run->held->urgent || !isfinite(due) ? 0 : due;
}

struct ids held_release(struct run *run, bool all, struct arena *arena)
{
    struct held *held = run->held;
    struct ids released = {0};
    if (held->wants_look && !all && clock_steady() < held_deadline(run))
        return released;
    if (held->wants_look)
        input_sets_look(plan_input_sets(run->plan));
    held->wants_look = held->urgent = false;
    size_t kept = 0;
    VEC_EACH (unit, &held->units) {
        if (all || !any_runs_since(run, unit->starts))
            VEC_ADD(arena, &released, unit->job);
        else
            held->units.items[kept++] = *unit;
    }
    held->units.len = kept;
    return released;
}
