#include "run/job_steps.h"

#include "base/file.h"
#include "base/text.h"
#include "expand/service.h"
#include "git/working_tree.h"
#include "run/folders.h"
#include "run/held.h"
#include "run/put_back.h"
#include "run/ready.h"
#include "store/index.h"
#include "store/notes.h"

#include <unistd.h>

/* How many jobs of a target have ended with one status, in a row. */
struct streak {
    const char *status;
    uint32_t count;
};

/* Which repetition runs a cell's warm-up. */
struct warming {
    uint32_t job;
    bool started;
};

struct job_steps {
    struct streak *streaks; /* for each target */
    struct map warm;        /* the first repetitions of the cells that have a warm-up */
    VEC(struct warming) warmings;
    struct strings own_output; /* the files that standard output and error go to */
    bool knows_commit;
};

struct job_steps *job_steps_new(struct run *run)
{
    struct job_steps *steps = ARENA_NEW(&run->arena, struct job_steps);
    map_release_with(&run->arena, &steps->warm);
    steps->streaks = ARENA_ARRAY(&run->arena, struct streak, run->graph->recipe->targets.len);
    file_list_own_output(&run->arena, &steps->own_output);
    return steps;
}

/* For a pair, all its members' services, if they fit side by side. */
static void ask_for_services(const struct graph *graph, const struct decision *decision, struct arena *arena,
                             struct demand *demand)
{
    uint32_t job = decision->items[0].job;
    size_t of_first = 0;
    VEC_EACH (member, decision) {
        if (member->state == JOB_RUN)
            expand_services(graph, member->job, arena, &demand->services);
        of_first = of_first ? of_first : demand->services.len;
    }
    struct error ignored;
    demand->takes_turns = of_first < demand->services.len &&
                          !expand_services_fit(graph, graph_unit(graph, &job), &demand->services, arena, &ignored);
    if (demand->takes_turns)
        demand->services.len = of_first;
}

bool job_demand(const struct run *run, const struct decision *decision, struct arena *arena, struct demand *demand,
                struct error *error)
{
    VEC_EACH (member, decision) {
        struct limits limits;
        if (member->state != JOB_RUN)
            continue;
        if (!expand_limits(member->resolved.scope, arena, &limits, error))
            return false;
        VEC_EACH (use, &limits.uses)
            demand_add(demand, arena, *use);
        demand->exclusive = graph_target(run->graph, member->job)->exclusive;
    }
    ask_for_services(run->graph, decision, arena, demand);
    return true;
}

bool job_decide_again(struct run *run, uint32_t job, struct arena *arena, struct decision *decision, bool *as_queued,
                      struct error *error)
{
    if (!plan_decide(run->plan, job, arena, decision, error))
        return false;
    *as_queued = true;
    VEC_EACH (member, decision)
        *as_queued = *as_queued && member->state == plan_state(run->plan, member->job);
    *as_queued = *as_queued && !put_back_is_due(run, decision);
    return true;
}

uint64_t job_pair_id(const struct run *run, uint32_t job)
{
    return run->graph->jobs.items[job].pair == NO_ID ? 0 : record_new_id();
}

static struct warming *warming_of(struct run *run, uint32_t job)
{
    const struct graph *graph = run->graph;
    struct job_steps *steps = run->steps;
    uint32_t first = graph_jobs_under(graph, graph->jobs.items[job].target, graph_cell(graph, job)).items[0];
    uint32_t number = map_intern(&steps->warm, &run->arena, (const char *)&first, sizeof first);
    if (number == steps->warmings.len)
        VEC_ADD(&run->arena, &steps->warmings, {job, false});
    return &steps->warmings.items[number];
}

static bool observes_only_warmup(const struct target *target)
{
    return target->observe && target->warmup && !target->mentions_rep;
}

bool job_waits_for_warmup(struct run *run, const struct decision *decision)
{
    VEC_EACH (member, decision) {
        if (member->state != JOB_RUN || !graph_target(run->graph, member->job)->warmup)
            continue;
        struct warming *warming = warming_of(run, member->job);
        if (warming->job != member->job && !plan_outcomes(run->plan)[warming->job].settled) {
            ready_wait_for(run, decision->items[0].job, warming->job);
            return true;
        }
        if (!warming->started)
            warming->job = member->job;
    }
    return false;
}

/* A repetition whose warm-up left nothing to go by is observed itself. */
static void plan_warmup(struct run *run, uint32_t job, struct arena *arena, struct spec *spec)
{
    const struct target *target = graph_target(run->graph, job);
    if (!target->warmup)
        return;
    struct warming *warming = warming_of(run, job);
    struct index_entry entry;
    if (!warming->started) {
        *warming = (struct warming){job, true};
        spec->warmup = target->warmup;
        spec->observing.mode = observes_only_warmup(target) ? OBSERVE_WARMUP : spec->observing.mode;
    } else if (observes_only_warmup(target) && ready_has_run(run, warming->job) &&
               index_get(run->store->index, graph_job_name(run->graph, warming->job, arena), arena, &entry) &&
               entry.result.observed != OBSERVED_NO && hash_equal(entry.run_key, spec->run_key)) {
        spec->observing.mode = OBSERVE_AS_WARMUP;
        spec->observing.warmup = entry.observation;
    }
}

bool job_begin(struct run *run, const struct member *member, const struct claim *claim, uint64_t pair,
               struct arena *arena, struct request *request, struct error *error)
{
    *request = (struct request){.kind = member->state == JOB_RUN ? REQUEST_RUN : REQUEST_REREAD,
                                .root = run->store->paths.root,
                                .guards = claim->guards};
    struct spec *spec = &request->spec;
    if (!plan_make_spec(run->plan, member, claim->names, arena, spec, error))
        return false;
    resources_equip(run->resources, claim, arena, spec);
    if (!run->started)
        store_announce(run->store);
    if (member->state == JOB_REREAD) {
        run->started = true;
        return index_forget(run->store->index, spec->name, error);
    }
    if (!run->steps->knows_commit)
        run->summary->commit = git_commit_of(request->root, run->store->arena, &run->summary->dirty);
    run->steps->knows_commit = true;
    plan_warmup(run, member->job, arena, spec);
    spec->observing.unseen = run->steps->own_output;
    spec->pair = pair;
    spec->commit = run->summary->commit;
    spec->dirty = run->summary->dirty;
    if (!folders_write_cell(run->plan, run->results, run->graph->jobs.items[member->job].cell, true, error) ||
        !folders_make_way(run->plan, member, error))
        return false;
    held_note_start(run, member->job);
    run->started = true;
    return true;
}

bool job_begin_service(struct run *run, uint32_t job, const struct claim *claim, struct arena *arena,
                       struct decision *decision, struct request *request)
{
    struct error error;
    ready_reopen(run, job);
    files_expire(run->store->files);
    if (!plan_decide(run->plan, job, arena, decision, &error)) {
        ready_fail(run, job, JOB_BLOCKED, &error);
        return false;
    }
    struct member *member = &decision->items[0];
    bool has_failed = member->state == JOB_FRESH && member->entry.result.reason;
    if (has_failed || member->state == JOB_WAITING || member->state == JOB_SKIPPED || member->state == JOB_BLOCKED) {
        plan_conclude(run->plan, decision, arena);
        ready_settle(run, job, NULL, has_failed ? SETTLED_FRESH : SETTLED_UNRUN, arena);
        return false;
    }
    member->state = JOB_RUN;
    plan_leave(run->plan, job, JOB_WAITING, NULL);
    if (put_back_is_due(run, decision) && put_back_hold(run, decision, arena))
        return false;
    plan_leave(run->plan, job, JOB_RUN, NULL);
    if (!job_begin(run, member, claim, 0, arena, request, &error)) {
        ready_fail(run, job, JOB_BLOCKED, &error);
        return false;
    }
    request->kind = REQUEST_SERVE;
    return true;
}

void job_heed_reply(struct run *run, const struct reply *reply)
{
    if (reply->warning)
        run_notice(run, "%s", reply->warning);
    if (reply->recovery_failed)
        run_stop(run, "a device could not be recovered");
    if (reply->kind == REPLY_BROKEN) {
        struct error error;
        error_set(&error, "%s", reply->text);
        error.kind = ERROR_SYSTEM;
        run_fail(run, &error);
    }
}

void job_warn_spoiled(struct run *run, uint32_t file, struct arena *arena)
{
    if (files_look(run->store->files, file)->kind == FILE_ABSENT)
        run_notice(run,
                   "%s is an input, and was not there when a job ended, so that result does not count. The paths in a "
                   "depfile start from the target's `cwd`; a file that the job itself removes belongs in `ignore`",
                   files_show(run->store->files, file, arena));
    else
        run_notice(
            run,
            "%s is an input, and was written while a job ran, so that result does not count. If jobs write it, it "
            "belongs in $dir, `outputs` or `ignore`; one that a job reads and then changes, in a copy in $dir",
            files_show(run->store->files, file, arena));
}

struct job_end job_take_record(struct run *run, struct member *member, const struct record *record, struct arena *arena)
{
    struct job_end end = {.recorded = true};
    struct cause cause;
    struct error error;
    if (!plan_take_record(run->plan, member, record, arena, &cause, &error)) {
        run_fail(run, &error);
    } else if (cause.kind == CAUSE_NONE || cause_may_be_scratch(cause)) {
        end.current = true;
    } else {
        const char *fate = cause.kind == CAUSE_SPOILED ? "written while the job ran" : "written as the job ended";
        if (files_look(run->store->files, cause.file)->kind == FILE_ABSENT)
            fate = "not there when the job ended";
        error_set(&error, "%s was %s", files_show(run->store->files, cause.file, arena), fate);
        end.reason = error_line(&error, arena);
        if (cause.kind == CAUSE_SPOILED)
            job_warn_spoiled(run, cause.file, arena);
    }
    if (member->state == JOB_REREAD)
        ready_note_work(run, member->job, SETTLED_REREAD);
    else
        member->cause = cause;
    return end;
}

static void apply_policies(struct run *run, uint32_t job, struct arena *arena)
{
    const struct outcome *outcome = &plan_outcomes(run->plan)[job];
    struct streak *streak = &run->steps->streaks[run->graph->jobs.items[job].target];
    bool goes_on = streak->status && text_equal(streak->status, outcome->status);
    *streak = (struct streak){outcome->status, goes_on ? streak->count + 1 : 1};
    if (outcome->passed)
        return;
    const struct target *target = graph_target(run->graph, job);
    const struct failure_rule *rule = rules_for_status(target->read, outcome->status);
    const char *name = graph_job_name(run->graph, job, arena);
    if (rule && rule->stop == 1)
        run_stop(run, arena_printf(arena, "%s ended as %s, and the rule for that says stop", name, outcome->status));
    else if (rule && rule->stop && streak->count >= rule->stop)
        run_stop(run,
                 arena_printf(arena, "%u jobs of %s in a row are %s", streak->count, target->name, outcome->status));
    else if (run->options->fail_fast && !outcome->expected)
        run_stop(run, arena_printf(arena, "%s did not pass, and --fail-fast is given", name));
}

static bool may_stop_run(const struct run *run, const struct member *member)
{
    const struct result *result = &member->entry.result;
    const struct failure_rule *rule = rules_for_status(graph_target(run->graph, member->job)->read, result->status);
    return result->reason && ((rule && rule->stop) || (run->options->fail_fast && !result->expected));
}

/* While a unit is held its services stay up, and the next cell can build over a file that is still needed. */
static bool must_settle_soon(struct run *run, const struct member *member)
{
    return may_stop_run(run, member) || member->resolved.services.len || member->resolved.as_made.len ||
           plan_hands_on_writes(run->plan, member->job);
}

static void warn_of_escape(struct run *run, const struct member *member)
{
    const char *escaped = member->entry.observation.escaped, *target = graph_target(run->graph, member->job)->name;
    if (escaped && *escaped)
        run_notice(run, "xbench cannot see what %s reads, so %s is only partly observed. List its files in `inputs`",
                   escaped, target);
    else if (escaped)
        run_notice(run, "%s uses too many paths for all to be observed. List the files that matter in `inputs`",
                   target);
}

static const char *why_pending(struct run *run, const struct member *member, const struct job_end *end,
                               struct arena *arena)
{
    if (end->recorded && (member->cause.kind == CAUSE_NOT_AS_MADE || member->cause.kind == CAUSE_CLASH))
        return put_back_explain_clash(run, member->cause.file, arena);
    return end->current ? "what it is paired with has no result" : end->reason;
}

static bool is_whole(const struct decision *decision, const struct job_end *ends)
{
    for (size_t i = 0; i < decision->len; i++)
        if (!member_is_left_out(&decision->items[i]) && !ends[i].current)
            return false;
    return true;
}

static void settle_unit(struct run *run, const struct decision *decision, const struct job_end *ends,
                        struct arena *arena)
{
    bool whole = is_whole(decision, ends);
    for (size_t i = 0; i < decision->len; i++) {
        const struct member *member = &decision->items[i];
        if (member_is_left_out(member)) {
            plan_take_result(run->plan, member);
        } else if (whole) {
            plan_take_result(run->plan, member);
            apply_policies(run, member->job, arena);
        } else {
            plan_leave(run->plan, member->job, ends[i].blocked ? JOB_BLOCKED : JOB_WAITING,
                       why_pending(run, member, &ends[i], arena));
        }
    }
    for (size_t i = 0; i < decision->len; i++)
        ready_settle(run, decision->items[i].job, decision->items[i].resolved.scope,
                     ends[i].recorded ? SETTLED_RAN : SETTLED_UNRUN, arena);
}

void job_settle_unit(struct run *run, const struct decision *decision, const struct job_end *ends, struct arena *arena)
{
    bool in_doubt = false, misread = false, urgent = false;
    struct error error;
    for (size_t i = 0; i < decision->len; i++) {
        const struct member *member = &decision->items[i];
        if (!ends[i].recorded)
            continue;
        warn_of_escape(run, member);
        urgent |= must_settle_soon(run, member);
        in_doubt |= cause_may_be_scratch(member->cause);
        misread |= member->cause.kind == CAUSE_NOT_AS_MADE;
    }
    if (!notes_flush(run->store->notes, &error))
        run_fail(run, &error);
    held_note_end(run, decision);
    uint32_t job = decision->items[0].job;
    bool may_wait = in_doubt || (is_whole(decision, ends) && !graph_target(run->graph, job)->serves);
    if (misread && put_back_allows_retry(run, job)) {
        for (size_t i = 0; i < decision->len; i++)
            if (ends[i].recorded)
                ready_note_work(run, decision->items[i].job, SETTLED_RAN);
        ready_wake(run, job);
    } else if (!may_wait || !held_add(run, job, in_doubt, urgent)) {
        settle_unit(run, decision, ends, arena);
    }
}

static bool settle_held(struct run *run, uint32_t job, struct arena *arena, struct error *error)
{
    struct decision decision;
    if (!plan_decide_after_run(run->plan, job, arena, &decision, error))
        return false;
    struct job_end *ends = ARENA_ARRAY(arena, struct job_end, decision.len);
    for (size_t i = 0; i < decision.len; i++) {
        struct member *member = &decision.items[i];
        struct strings causes = {0};
        if (!folders_note_checked(run->plan, member, arena, error))
            return false;
        ends[i].recorded = member->has_entry;
        ends[i].current = member->has_entry && member->state != JOB_WAITING &&
                          (member->cause.kind == CAUSE_NONE || member->cause.kind == CAUSE_PAIR);
        if (member->has_entry && !ends[i].current && !plan_explain_member(run->plan, member, arena, &causes, error))
            return false;
        ends[i].reason = causes.len ? causes.items[0] : NULL;
        if (member->has_entry && (cause_may_be_scratch(member->cause) || member->cause.kind == CAUSE_SPOILED))
            job_warn_spoiled(run, member->cause.file, arena);
    }
    settle_unit(run, &decision, ends, arena);
    return true;
}

void job_settle_held(struct run *run, bool all)
{
    struct arena arena = {0};
    struct error error;
    struct ids released = held_release(run, all, &arena);
    struct arena_mark mark = arena_mark(&arena);
    for (size_t i = 0; i < released.len; i++, arena_rewind(&arena, mark))
        if (!settle_held(run, released.items[i], &arena, &error))
            ready_fail(run, released.items[i], JOB_WAITING, &error);
    arena_release(&arena);
}
