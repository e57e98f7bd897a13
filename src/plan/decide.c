#include "plan/decide.h"

#include "base/file.h"
#include "base/path.h"
#include "plan/explain.h"
#include "plan/needs.h"
#include "store/kept.h"
#include "store/submitted.h"

static bool judge_member(struct plan *plan, struct member *member, struct arena *arena, struct error *error)
{
    struct job_plan *job = &plan->jobs[member->job];
    const char *name = member->resolved.scope->name;
    /* A run has already set such a cell's jobs aside. */
    bool emptied = job->cell_deleted && plan->store->writable && plan->strictness == STRICT_RUN;
    if (!emptied && !judge_load(plan, name, arena, &member->entry, &member->has_entry, error))
        return false;
    job->has_record =
        member->has_entry || (!plan->store->writable && !job->cell_deleted &&
                              file_exists(path_join(arena, member->resolved.scope->places.dir, JOB_RECORD)));
    member->cause = (struct cause){member->has_entry ? CAUSE_CELL_DELETED : CAUSE_NO_RECORD, NO_ID};
    if (member->has_entry && !job->cell_deleted &&
        !judge_entry(plan, &member->resolved, &member->entry, name, arena, &member->cause, error))
        return false;
    member->state = cause_is_stale(member->cause) ? JOB_RUN : member->cause.kind == CAUSE_NONE ? JOB_FRESH : JOB_REREAD;
    return true;
}

static bool decide_alone(struct plan *plan, struct member *member, struct arena *arena, struct error *error)
{
    enum readiness readiness = needs_check(plan, member->job, &member->blamed);
    if (readiness != NEEDS_READY) {
        member->state = readiness == NEEDS_FAILED ? JOB_SKIPPED : JOB_WAITING;
        return readiness == NEEDS_FAILED || resolve_ahead(plan, member->job, arena, error);
    }
    if (!resolve_job(plan, member->job, arena, &member->resolved, error))
        return false;
    member->state = JOB_BLOCKED;
    return member->resolved.blocked || judge_member(plan, member, arena, error);
}

static bool takes_part(const struct member *member)
{
    return member->state != JOB_SKIPPED && member->state != JOB_BLOCKED;
}

static void set_all(struct decision *decision, enum job_state state)
{
    VEC_EACH (member, decision)
        if (takes_part(member))
            member->state = state;
}

static bool is_paired(const struct plan *plan, uint32_t job)
{
    return plan->graph->jobs.items[job].pair != NO_ID;
}

/* A result that would be current for a member: the one in its folder, or a kept one. */
struct candidate {
    const char *kept;
    struct entry entry;
    struct cause cause;
};

struct candidates {
    VEC_FIELDS(struct candidate);
};

static bool find_candidates(struct plan *plan, const struct member *member, struct arena *arena,
                            struct candidates *candidates, struct error *error)
{
    if (!cause_is_stale(member->cause))
        VEC_ADD(arena, candidates, {NULL, member->entry, member->cause});
    struct kept_list list;
    if (!kept_list(plan->store, member->resolved.scope->name, arena, &list, error))
        return false;
    VEC_EACH (kept, &list) {
        struct candidate candidate = {.kept = kept->folder};
        bool found = false;
        if (kept->kind == KEPT_RETIRED || !hash_equal(kept->run_key, member->resolved.run_key))
            continue;
        if (!judge_load(plan, kept->folder, arena, &candidate.entry, &found, error) ||
            (found &&
             !judge_entry(plan, &member->resolved, &candidate.entry, kept->folder, arena, &candidate.cause, error)))
            return false;
        if (found && !cause_is_stale(candidate.cause) && !candidate.entry.depfile_missing)
            VEC_ADD(arena, candidates, candidate);
    }
    return true;
}

static const struct candidate *of_pair(const struct candidates *candidates, uint64_t pair)
{
    VEC_EACH (candidate, candidates)
        if (pair && candidate->entry.pair == pair)
            return candidate;
    return NULL;
}

static void take_candidate(struct member *member, const struct candidate *candidate)
{
    member->kept = candidate->kept;
    member->kept_entry = candidate->entry;
    member->kept_is_read = candidate->cause.kind == CAUSE_NONE;
    member->state = candidate->kept ? JOB_RESTORE : member->kept_is_read ? JOB_FRESH : JOB_REREAD;
}

static bool take_pair(struct decision *decision, const struct candidates *candidates, uint64_t pair)
{
    for (size_t i = 0; i < decision->len; i++)
        if (takes_part(&decision->items[i]) && !of_pair(&candidates[i], pair))
            return false;
    for (size_t i = 0; i < decision->len; i++)
        if (takes_part(&decision->items[i]))
            take_candidate(&decision->items[i], of_pair(&candidates[i], pair));
    return true;
}

static bool may_restore(const struct plan *plan, const struct decision *decision)
{
    VEC_EACH (member, decision) {
        const struct job_plan *job = &plan->jobs[member->job];
        bool forced = job->forced && plan->strictness == STRICT_RUN;
        /* A header that was missing may be back as it was. */
        bool asked = cause_asks_for_rerun(member->cause) && member->cause.kind != CAUSE_NO_DEPFILE;
        if (takes_part(member) && (job->no_restore || job->cell_deleted || forced || asked ||
                                   submitted_holds(plan->store->submitted, member->resolved.scope->name)))
            return false;
    }
    return plan->strictness != STRICT_FINAL;
}

/* The members are set to run; this changes that if earlier results will do. */
static bool try_restoring(struct plan *plan, struct decision *decision, struct arena *arena, struct error *error)
{
    struct candidates *candidates = ARENA_ARRAY(arena, struct candidates, decision->len), *first = NULL;
    for (size_t i = 0; i < decision->len; i++) {
        if (!takes_part(&decision->items[i]))
            continue;
        if (!find_candidates(plan, &decision->items[i], arena, &candidates[i], error))
            return false;
        first = first ? first : &candidates[i];
    }
    if (!first || !first->len)
        return true;
    if (!is_paired(plan, decision->items[0].job))
        take_candidate(&decision->items[0], &first->items[0]);
    else
        for (size_t i = 0; i < first->len && !take_pair(decision, candidates, first->items[i].entry.pair); i++)
            continue;
    return true;
}

static bool is_current(const struct plan *plan, const struct decision *decision)
{
    uint64_t pair = 0;
    VEC_EACH (member, decision) {
        if (!takes_part(member))
            continue;
        pair = pair ? pair : member->entry.pair;
        if (member->state == JOB_RUN || (is_paired(plan, member->job) && (!pair || member->entry.pair != pair)))
            return false;
    }
    return true;
}

bool plan_decide(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision, struct error *error)
{
    struct ids unit = plan_unit(plan, &job);
    *decision = (struct decision){ARENA_ARRAY(arena, struct member, unit.len), unit.len, unit.len};
    bool held_up = false;
    for (size_t i = 0; i < unit.len; i++) {
        struct member *member = &decision->items[i];
        member->job = unit.items[i];
        if (!decide_alone(plan, member, arena, error))
            return false;
        held_up |= member->state == JOB_WAITING || member->state == JOB_BLOCKED;
    }
    if (held_up)
        set_all(decision, JOB_WAITING);
    if (held_up || is_current(plan, decision))
        return true;
    set_all(decision, JOB_RUN);
    if (may_restore(plan, decision) && !try_restoring(plan, decision, arena, error))
        return false;
    VEC_EACH (member, decision)
        if (member->state == JOB_RUN && !cause_is_stale(member->cause))
            member->cause.kind = CAUSE_PAIR;
    return true;
}

/* Lets the jobs after this one see the kept folder's files where they would be. */
static void pretend_restored(struct plan *plan, const struct member *member, struct arena *arena)
{
    struct record record;
    struct error ignored;
    struct files *files = plan->store->files;
    if (record_load(arena, store_path(plan->store, arena, member->kept), &record, &ignored) == RECORD_WHOLE)
        VEC_EACH (file, &record.files)
            files_pin(files, files_id(files, arena_printf(arena, "@/%s/%s", member->resolved.scope->name, file->name)),
                      file->hash);
    plan_adopt(plan, member->job, &member->kept_entry);
    plan->jobs[member->job].state = JOB_RESTORE;
    plan->jobs[member->job].folder = arena_strdup(plan->arena, member->kept);
}

static const char *why_waiting(const struct plan *plan, const struct decision *decision, struct arena *arena)
{
    VEC_EACH (member, decision)
        if (member->state == JOB_BLOCKED)
            return arena_printf(arena, "it is paired with %s, which cannot start",
                                graph_job_name(plan->graph, member->job, arena));
    return NULL;
}

void plan_conclude(struct plan *plan, const struct decision *decision, struct arena *arena)
{
    VEC_EACH (member, decision) {
        if (member->state == JOB_FRESH)
            plan_adopt(plan, member->job, &member->entry);
        else if (member->state == JOB_RESTORE && member->kept_is_read)
            pretend_restored(plan, member, arena);
        else if (member->state == JOB_SKIPPED)
            plan_skip(plan, member->job, member->blamed);
        else if (member->state == JOB_BLOCKED)
            plan_leave(plan, member->job, JOB_BLOCKED, member->resolved.blocked);
        else if (member->state == JOB_WAITING)
            plan_leave(plan, member->job, JOB_WAITING, why_waiting(plan, decision, arena));
        else
            plan_leave(plan, member->job, member->state == JOB_RUN ? JOB_RUN : JOB_REREAD, NULL);
    }
}

bool plan_each_unit(struct plan *plan,
                    bool (*visit)(void *context, uint32_t job, struct arena *arena, struct error *error), void *context,
                    struct error *error)
{
    struct arena arena = {0};
    bool ok = true;
    VEC_EACH (target, &plan->graph->recipe->target_order) {
        const struct ids *jobs = &plan->graph->target_jobs[*target];
        for (size_t i = 0; ok && i < jobs->len; i++, arena_reset(&arena)) {
            uint32_t job = jobs->items[i];
            ok = plan_unit(plan, &job).items[0] != job || visit(context, job, &arena, error);
        }
    }
    arena_release(&arena);
    return ok;
}

static bool survey_unit(void *context, uint32_t job, struct arena *arena, struct error *error)
{
    struct plan *plan = context;
    struct decision decision;
    if (!plan_decide(plan, job, arena, &decision, error))
        return false;
    plan_conclude(plan, &decision, arena);
    VEC_EACH (member, &decision) {
        plan->outcomes[member->job].settled = true;
        if (member->state == JOB_RUN && !resolve_ahead(plan, member->job, arena, error))
            return false;
    }
    return true;
}

bool plan_survey(struct plan *plan, struct error *error)
{
    plan_look(plan);
    return plan_each_unit(plan, survey_unit, plan, error);
}

struct recheck {
    struct plan *plan;
    size_t outdated;
};

static bool recheck_unit(void *context, uint32_t job, struct arena *arena, struct error *error)
{
    struct recheck *recheck = context;
    struct plan *plan = recheck->plan;
    struct ids unit = plan_unit(plan, &job);
    bool any = false;
    VEC_EACH (id, &unit)
        any |= plan->jobs[*id].state == JOB_FRESH || plan->jobs[*id].state == JOB_SKIPPED;
    struct decision decision = {0};
    if (any && !plan_decide(plan, job, arena, &decision, error))
        return false;
    VEC_EACH (member, &decision) {
        enum job_state before = plan->jobs[member->job].state;
        if ((before != JOB_FRESH && before != JOB_SKIPPED) || member->state == before)
            continue;
        struct strings causes = {0};
        if (!explain_member(plan, member, arena, &causes, error))
            return false;
        bool own = member->state != JOB_WAITING && causes.len;
        plan_leave(plan, member->job, JOB_WAITING,
                   own ? arena_printf(arena, "%s during the run", causes.items[0]) : NULL);
        recheck->outdated += before == JOB_FRESH;
    }
    return true;
}

bool plan_recheck(struct plan *plan, size_t *outdated, struct error *error)
{
    *outdated = 0;
    if (!files_observed_changed(plan->store->files) && !input_sets_changed(plan->input_sets))
        return true;
    files_look_all(plan->store->files);
    needs_forget(plan);
    plan->strictness = STRICT_FINAL;
    struct recheck recheck = {plan, 0};
    bool ok = plan_each_unit(plan, recheck_unit, &recheck, error);
    *outdated = recheck.outdated;
    return ok;
}
