#include "plan/decide.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/in_tree.h"
#include "plan/judge.h"
#include "plan/keys.h"
#include "plan/needs.h"
#include "plan/observed.h"
#include "plan/takeover.h"
#include "store/archive.h"
#include "store/submitted.h"

static enum job_state state_for(struct cause cause)
{
    if (cause_is_stale(cause))
        return JOB_RUN;
    return cause.kind == CAUSE_NONE ? JOB_FRESH : JOB_REREAD;
}

static bool judge_member(struct plan *plan, struct member *member, struct arena *arena, struct error *error)
{
    struct job_plan *job = &plan->jobs[member->job];
    const char *name = member->resolved.scope->name;
    /* A run has already set such a cell's jobs aside. */
    bool emptied = job->cell_deleted && plan->store->writable && plan->strictness == STRICT_RUN;
    if (!emptied && !judge_load(plan, name, arena, &member->entry, &member->has_entry, error))
        return false;
    if (member->has_entry)
        keys_leave_out_own(plan, &member->entry, arena, &member->resolved);
    job->has_record =
        member->has_entry || (!plan->store->writable && !job->cell_deleted &&
                              file_exists(path_join(arena, member->resolved.scope->paths.dir, JOB_RECORD)));
    member->cause = (struct cause){member->has_entry ? CAUSE_CELL_DELETED : CAUSE_NO_RECORD, NO_ID};
    if (member->has_entry && !job->cell_deleted &&
        !judge_entry(plan, &member->resolved, &member->entry, name, arena, &member->cause, error))
        return false;
    member->state = state_for(member->cause);
    return true;
}

static bool decide_alone(struct plan *plan, struct member *member, struct arena *arena, struct error *error)
{
    enum ruling_kind ruling = member->ruling.kind;
    member->state = ruling == RULING_DROP ? JOB_UNCHOSEN : JOB_WAITING;
    if (ruling != RULING_TAKE && ruling != RULING_KEEP && ruling != RULING_PRUNE)
        return true;
    enum readiness readiness = needs_check(plan, member->job, &member->blamed);
    if (readiness != NEEDS_READY) {
        member->state = readiness == NEEDS_FAILED ? JOB_SKIPPED : JOB_WAITING;
        return readiness == NEEDS_FAILED || plan_check_ahead(plan, member->job, arena, error);
    }
    if (!plan_resolve(plan, member, arena, error))
        return false;
    member->state = JOB_BLOCKED;
    return member->resolved.blocked || judge_member(plan, member, arena, error);
}

static bool takes_part(const struct member *member)
{
    return !member_is_left_out(member) && member->state != JOB_BLOCKED;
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

/* `wanted` is the size of the unit, whose members may all have one command. */
static bool find_offers(struct plan *plan, const struct member *member, size_t wanted, struct arena *arena,
                        struct offers *offers, struct error *error)
{
    if (!cause_is_stale(member->cause))
        VEC_ADD(arena, offers, {NULL, member->entry, member->cause, NULL});
    struct archive_list list;
    if (!archive_list(plan->store, member->resolved.scope->name, arena, &list, error))
        return false;
    /* A cell without a result.json is new, unless it has had results. */
    if (plan->jobs[member->job].cell_deleted && list.len)
        return true;
    VEC_EACH (kept, &list) {
        struct offer offer = {.folder = kept->folder};
        bool found = false;
        if (kept->kind == ARCHIVE_RETIRED || !hash_equal(kept->run_key, member->resolved.run_key))
            continue;
        if (!judge_load(plan, kept->folder, arena, &offer.entry, &found, error) ||
            (found && !judge_entry(plan, &member->resolved, &offer.entry, kept->folder, arena, &offer.cause, error)))
            return false;
        if (found && !cause_is_stale(offer.cause) && !offer.entry.depfile_missing &&
            in_tree_allows_restoring(plan, member, &offer.entry))
            VEC_ADD(arena, offers, offer);
    }
    return offers->len >= wanted || takeover_find(plan, member, wanted, arena, offers, error);
}

/* The nth member's offer from this pair, that no member before it has chosen. */
static const struct offer *of_pair(const struct offers *offers, uint64_t pair, const struct offer **chosen, size_t nth)
{
    VEC_EACH (offer, &offers[nth]) {
        bool fits = pair && offer->entry.pair == pair;
        for (size_t i = 0; fits && offer->folder && i < nth; i++)
            fits = !chosen[i] || !chosen[i]->folder || !text_equal(chosen[i]->folder, offer->folder);
        if (fits)
            return offer;
    }
    return NULL;
}

static void take_offer(struct member *member, const struct offer *offer)
{
    member->kept = *offer;
    member->state = offer->folder ? JOB_RESTORE : state_for(offer->cause);
}

static bool take_pair(struct decision *decision, const struct offers *offers, uint64_t pair, struct arena *arena)
{
    const struct offer **chosen = ARENA_ARRAY(arena, const struct offer *, decision->len);
    for (size_t i = 0; i < decision->len; i++)
        if (takes_part(&decision->items[i]) && !(chosen[i] = of_pair(offers, pair, chosen, i)))
            return false;
    for (size_t i = 0; i < decision->len; i++)
        if (chosen[i])
            take_offer(&decision->items[i], chosen[i]);
    return true;
}

static bool may_restore(const struct plan *plan, const struct decision *decision)
{
    VEC_EACH (member, decision) {
        const struct job_plan *job = &plan->jobs[member->job];
        bool forced = job->forced && plan->strictness == STRICT_RUN;
        /* A header that was missing may be back as it was. */
        bool asked = cause_asks_for_rerun(member->cause) && member->cause.kind != CAUSE_NO_DEPFILE;
        if (takes_part(member) && (job->no_restore || forced || asked ||
                                   submitted_holds(plan->store->submitted, member->resolved.scope->name)))
            return false;
    }
    return plan->strictness != STRICT_FINAL;
}

/* The members are set to run; this changes that if earlier results will do. */
static bool try_restoring(struct plan *plan, struct decision *decision, struct arena *arena, struct error *error)
{
    struct offers *offers = ARENA_ARRAY(arena, struct offers, decision->len), *first = NULL;
    for (size_t i = 0; i < decision->len; i++) {
        if (!takes_part(&decision->items[i]))
            continue;
        if (!find_offers(plan, &decision->items[i], decision->len, arena, &offers[i], error))
            return false;
        first = first ? first : &offers[i];
    }
    if (!first || !first->len)
        return true;
    if (!is_paired(plan, decision->items[0].job))
        take_offer(&decision->items[0], &first->items[0]);
    else
        for (size_t i = 0; i < first->len && !take_pair(decision, offers, first->items[i].entry.pair, arena); i++)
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

static bool decide_together(struct plan *plan, struct decision *decision, struct arena *arena, struct error *error)
{
    bool held_up = false;
    VEC_EACH (member, decision)
        held_up |= member->state == JOB_WAITING || member->state == JOB_BLOCKED;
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

/* A result that is to be repeated on request is one that the job has. */
static bool leave_out_unless_current(struct member *member)
{
    bool is_repeated = member->cause.kind == CAUSE_FORCED || member->cause.kind == CAUSE_RETRY;
    bool lacks_result = member->state == JOB_BLOCKED || (member->state == JOB_RUN && !is_repeated);
    if (!lacks_result || (member->ruling.kind != RULING_KEEP && member->ruling.kind != RULING_PRUNE))
        return false;
    member->state = member->ruling.kind == RULING_KEEP ? JOB_UNCHOSEN : JOB_SKIPPED;
    member->blamed = NO_ID;
    return true;
}

/* A service that is down, or a ruling against it, matters only to a member that would otherwise run. Without that
 * member, the rest may be current. */
bool plan_decide(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision, struct error *error)
{
    struct ids unit = graph_unit(plan->graph, &job);
    *decision = (struct decision){ARENA_ARRAY(arena, struct member, unit.len), unit.len, unit.len};
    for (size_t i = 0; i < unit.len; i++) {
        decision->items[i].job = unit.items[i];
        decision->items[i].ruling = plan_ruling(plan, unit.items[i]);
        if (!decide_alone(plan, &decision->items[i], arena, error))
            return false;
    }
    if (!plan->graph->recipe->has_services && !plan->chooser)
        return decide_together(plan, decision, arena, error);
    struct member *alone = arena_copy(arena, decision->items, unit.len * sizeof *alone);
    bool any_out = false;
    if (!decide_together(plan, decision, arena, error))
        return false;
    for (size_t i = 0; i < unit.len; i++) {
        if (leave_out_unless_current(&decision->items[i]) || plan_heed_services(plan, &decision->items[i])) {
            alone[i] = decision->items[i];
            any_out = true;
        }
    }
    if (any_out)
        decision->items = alone;
    return !any_out || decide_together(plan, decision, arena, error);
}

bool plan_decide_after_run(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision,
                           struct error *error)
{
    enum strictness before = plan->strictness;
    struct ids unit = graph_unit(plan->graph, &job);
    VEC_EACH (member, &unit)
        plan->jobs[*member].cell_deleted = false;
    plan->strictness = STRICT_FINAL;
    bool ok = plan_decide(plan, job, arena, decision, error);
    plan->strictness = before;
    return ok;
}

/* One that was made from other versions of the files in its depfile is not the result that is to be repeated. */
bool plan_repeated(struct plan *plan, const struct member *member, struct arena *arena, struct archive_list *repeated,
                   struct error *error)
{
    const struct job_plan *job = &plan->jobs[member->job];
    const struct resolved *resolved = &member->resolved;
    struct archive_list list = {0};
    *repeated = list;
    if ((cause_asks_for_rerun(member->cause) || job->forced || job->cell_deleted) &&
        !archive_list(plan->store, resolved->scope->name, arena, &list, error))
        return false;
    VEC_EACH (kept, &list) {
        struct index_entry entry;
        struct cause cause = {CAUSE_NONE, NO_ID};
        bool found;
        if (kept->kind == ARCHIVE_RETIRED || !hash_equal(kept->run_key, resolved->run_key))
            continue;
        if (!judge_load(plan, kept->folder, arena, &entry, &found, error) ||
            (found && !judge_files(plan, resolved, &entry, false, arena, &cause, error)))
            return false;
        if (found && cause.kind == CAUSE_NONE)
            observed_judge(plan, resolved, &entry, false, arena, &cause);
        if (cause.kind != CAUSE_DEPFILE && !cause_is_observed(cause))
            VEC_ADD(arena, repeated, *kept);
    }
    return true;
}

static void pin(struct plan *plan, const struct member *member, const char *name, struct hash hash, struct arena *arena)
{
    struct files *files = plan->store->files;
    files_pin(files, files_id(files, arena_printf(arena, "@/%s/%s", member->resolved.scope->name, name)), hash);
}

/* Lets the jobs after this one see the kept folder's files where they would be. A record lacks most of a checkout's. */
static void pretend_restored(struct plan *plan, const struct member *member, struct arena *arena)
{
    struct record record;
    struct strings tree = {0};
    struct error ignored;
    struct files *files = plan->store->files;
    const char *dir = store_path(plan->store, arena, member->kept.folder);
    if (record_load(arena, dir, &record, &ignored) == RECORD_WHOLE)
        VEC_EACH (file, &record.files)
            pin(plan, member, file->name, file->hash, arena);
    if (member->resolved.tree)
        glob_expand(JOB_TREE, &(struct glob_options){.base = dir, .files_below = true}, arena, &tree, &ignored);
    VEC_EACH (name, &tree) {
        struct hash hash;
        if (files_hash(files, files_id_of_path(files, arena, path_join(arena, dir, *name)), &hash, &ignored))
            pin(plan, member, *name, hash, arena);
    }
    plan_set_result(plan, member->job, &member->kept.entry);
    plan->jobs[member->job].state = JOB_RESTORE;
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
        if (member->state == JOB_RESTORE)
            plan->jobs[member->job].folder = arena_strdup(plan->arena, member->kept.folder);
        if (member->state == JOB_RESTORE && member->kept.record)
            takeover_reserve(plan, member->kept.folder);
        if (member->state == JOB_FRESH || member_is_left_out(member))
            plan_take_result(plan, member);
        else if (member->ruling.kind == RULING_UNDECIDED)
            plan_set_absent(plan, member->job, JOB_WAITING);
        else if (member->state == JOB_RESTORE && member->kept.cause.kind == CAUSE_NONE)
            pretend_restored(plan, member, arena);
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
    bool ok = true, *visited = xcalloc(plan->graph->jobs.len, sizeof *visited);
    VEC_EACH (target, &plan->graph->recipe->target_order) {
        const struct ids *jobs = &plan->graph->target_jobs[*target];
        for (size_t i = 0; ok && i < jobs->len; i++, arena_reset(&arena)) {
            uint32_t first = graph_unit(plan->graph, &jobs->items[i]).items[0];
            ok = visited[first] || visit(context, first, &arena, error);
            visited[first] = true;
        }
    }
    free(visited);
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
        if (member->state == JOB_RUN && !plan_check_ahead(plan, member->job, arena, error))
            return false;
    }
    return true;
}

bool plan_survey(struct plan *plan, struct error *error)
{
    plan_look(plan);
    bool ok = plan_each_unit(plan, survey_unit, plan, error);
    plan_conclude_services(plan);
    return ok;
}

struct recheck {
    struct plan *plan;
    size_t outdated;
};

static bool recheck_unit(void *context, uint32_t job, struct arena *arena, struct error *error)
{
    struct recheck *recheck = context;
    struct plan *plan = recheck->plan;
    struct ids unit = graph_unit(plan->graph, &job);
    bool any = false;
    VEC_EACH (id, &unit)
        any |=
            !plan->jobs[*id].unneeded && (plan->jobs[*id].state == JOB_FRESH || plan->jobs[*id].state == JOB_SKIPPED);
    struct decision decision = {0};
    if (any && !plan_decide(plan, job, arena, &decision, error))
        return false;
    VEC_EACH (member, &decision) {
        enum job_state before = plan->jobs[member->job].state;
        if ((before != JOB_FRESH && before != JOB_SKIPPED) || member->state == before)
            continue;
        recheck->outdated += before == JOB_FRESH;
        if (member->state == JOB_UNCHOSEN || member->ruling.kind == RULING_UNDECIDED) {
            plan_set_absent(plan, member->job, JOB_WAITING);
            continue;
        }
        struct strings causes = {0};
        if (!plan_explain_member(plan, member, arena, &causes, error))
            return false;
        bool own = member->state != JOB_WAITING && causes.len;
        plan_leave(plan, member->job, JOB_WAITING,
                   own ? arena_printf(arena, "%s during the run", causes.items[0]) : NULL);
    }
    return true;
}

bool plan_recheck(struct plan *plan, size_t *outdated, struct error *error)
{
    *outdated = 0;
    if (!files_observed_changed(plan->store->files) && !input_sets_changed(plan->input_sets) &&
        !plan->observed->needs_recheck && !writers_clashed(plan->observed->writers) && !trees_changed(plan->trees))
        return true;
    files_look_all(plan->store->files);
    plan_forget(plan);
    plan->strictness = STRICT_FINAL;
    struct recheck recheck = {plan, 0};
    bool ok = plan_each_unit(plan, recheck_unit, &recheck, error);
    *outdated = recheck.outdated;
    return ok;
}
