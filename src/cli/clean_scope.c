#include "cli/clean_scope.h"

#include "base/path.h"
#include "console/tally.h"

/* `name` is TARGET or TARGET.2. Unlike a run, a clean never spreads to what a target needs. */
static bool is_of_named_target(const struct sweep *sweep, const char *name)
{
    VEC_EACH (target, &sweep->operands) {
        size_t len = strlen(*target);
        if (strncmp(name, *target, len) == 0 && (!name[len] || name[len] == '.'))
            return true;
    }
    return !sweep->operands.len;
}

static bool choose_for_job(const struct sweep *sweep, uint32_t job, struct arena *scratch, enum clean_choice *choice,
                           struct error *error)
{
    bool only_failed = arguments_has(sweep->arguments, OPTION_FAILED),
         old = arguments_has(sweep->arguments, OPTION_OLD);
    bool fits = is_of_named_target(sweep, graph_target(sweep->graph, job)->name);
    if (fits && sweep->selection.where &&
        !graph_job_fits(sweep->graph, job, sweep->selection.where, scratch, &fits, error))
        return false;
    /* A failure is often a typo away from an earlier pass, which is worth keeping. */
    if (fits && only_failed && plan_has_record(sweep->plan, job) &&
        outcome_is_failure(&plan_outcomes(sweep->plan)[job]))
        *choice = old ? CLEAN_JOB : CLEAN_LAST_RESULT;
    else if (fits && old)
        *choice = CLEAN_EARLIER_RESULTS;
    else
        *choice = fits && !only_failed ? CLEAN_JOB : CLEAN_NOTHING;
    return true;
}

static void release_names(void *names)
{
    map_release(names);
}

struct clean_scope *clean_scope_new(const struct sweep *sweep, struct error *error)
{
    struct clean_scope *scope = ARENA_NEW(sweep->arena, struct clean_scope);
    arena_defer(sweep->arena, release_names, &scope->names);
    scope->sweep = sweep;
    scope->choices = ARENA_ARRAY(sweep->arena, enum clean_choice, sweep->graph->jobs.len + sweep->graph->cells.len);
    /* Nothing is known of a job outside the graph but its name, so no other condition can be said to hold for it. */
    bool by_target_alone =
        !arguments_has(sweep->arguments, OPTION_FAILED) && (sweep->recalled || !sweep->settings.assignments.len);
    scope->takes_others = !sweep->selection.where && (arguments_has(sweep->arguments, OPTION_OLD) || by_target_alone);
    struct arena scratch = {0};
    bool ok = true;
    for (uint32_t job = 0; ok && job < sweep->graph->jobs.len; job++) {
        const char *name = graph_job_name(sweep->graph, job, sweep->arena);
        uint32_t number = map_add(&scope->names, name, strlen(name));
        ok = choose_for_job(sweep, job, &scratch, &scope->choices[number], error);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    VEC_EACH (cell, &sweep->graph->cells) {
        const char *name = arena_printf(sweep->arena, "%s/", cell->name);
        map_add(&scope->names, name, strlen(name));
    }
    return ok ? scope : NULL;
}

enum clean_choice clean_scope_choose(void *context, const char *job)
{
    const struct clean_scope *scope = context;
    uint32_t number = map_find(&scope->names, job, strlen(job));
    if (number != NO_ID)
        return scope->choices[number];
    return scope->takes_others && is_of_named_target(scope->sweep, path_basename(job)) ? CLEAN_JOB : CLEAN_NOTHING;
}
