#include "run/slurm_state.h"

#include "plan/explain.h"
#include "run/turn.h"

static struct submitted *submitted_of(const struct run *run)
{
    return run->plan->store->submitted;
}

static uint32_t name_number(const struct run *run, const char *job)
{
    return map_find(&submitted_of(run)->names, job, strlen(job));
}

struct fate *slurm_fate(struct run *run, const char *job)
{
    uint32_t number = submitted_number(submitted_of(run), job);
    while (run->slurm->fates.len <= number)
        VEC_PUSH(&run->slurm->fates, {.job = NO_ID});
    return &run->slurm->fates.items[number];
}

static void on_job_moves(void *context, const char *name, const struct node_event *event)
{
    struct run *run = context;
    const struct run_observer *observer = run->observer;
    uint32_t job = slurm_fate(run, name)->job;
    if (job == NO_ID)
        return;
    struct arena arena = {0};
    if (!event) {
        observer->job_ended(observer->context, job);
    } else if (event->kind == NODE_WAITS) {
        observer->job_waits(observer->context, job, event->reply.text);
    } else {
        struct command command = {0};
        struct error ignored;
        if (graph_target(run->graph, job)->stream && !plan_preview(run->plan, job, &arena, &command, &ignored))
            command = (struct command){0};
        struct strings logs =
            spec_logs(&arena, store_path(run->plan->store, &arena, name), command.stdout_name, command.stderr_name);
        observer->job_started(observer->context, job, &logs);
    }
    arena_release(&arena);
}

static void heed_reply(struct run *run, const struct reply *reply)
{
    struct error error;
    if (reply->warning)
        run_notice(run, "%s", reply->warning);
    if (reply->recovery_failed)
        run_stop(run, "a device could not be recovered");
    if (reply->kind == REPLY_BUSY || reply->kind == REPLY_GUARD_FAILED) {
        run->summary->guard_stopped = true;
        run_stop(run, reply->text);
    } else if (reply->kind == REPLY_BROKEN) {
        error_set(&error, "%s", reply->text ? reply->text : "a node could not write a job's files");
        error.kind = ERROR_SYSTEM;
        run_fail(run, &error);
    }
}

static void on_job_freed(void *context, const struct tracked_task *task, const char *name, const struct reply *reply,
                         bool lost)
{
    struct run *run = context;
    struct fate *fate = slurm_fate(run, name);
    if (fate->job == NO_ID)
        return;
    const char *reason = reply->kind == REPLY_DONE     ? "it ended on its node, but its files did not appear here"
                         : lost && task->batch->ending ? NULL
                                                       : reply->text;
    fate->reason = reason ? tracker_word(&run->slurm->tracker, reason) : NULL;
    fate->lost = lost && task->witnessed;
    fate->blocked = reply->kind == REPLY_BLOCKED || reply->kind == REPLY_BUSY || reply->kind == REPLY_GUARD_FAILED;
    if (task->batch->own)
        heed_reply(run, reply);
}

/* A limit on submitted jobs has room again. */
static void on_task_over(void *context, struct tracked_task *task)
{
    struct run *run = context;
    stock_release(run->stock, &task->claim);
    run->slurm->submit_wanted = true;
    if (run->slurm->send_pause > 1)
        run->slurm->send_pause = run->slurm->send_at = run->slurm->submit_at = 0;
}

struct tracker_listener slurm_listener(struct run *run)
{
    return (struct tracker_listener){run, on_job_moves, on_job_freed, on_task_over};
}

/* Says which job each of the unit's names is, or with `awaited` false, forgets it. */
static void link_names(struct run *run, uint32_t job, bool awaited)
{
    struct arena arena = {0};
    struct ids unit = plan_unit(run->plan, &job);
    VEC_EACH (member, &unit)
        *slurm_fate(run, graph_job_name(run->graph, *member, &arena)) = (struct fate){.job = awaited ? *member : NO_ID};
    arena_release(&arena);
}

void slurm_await_own(struct run *run, uint32_t job)
{
    link_names(run, job, true);
    VEC_PUSH(&run->slurm->awaited, {job, AWAITED_OWN, NO_ID, NULL});
}

static bool is_held(const struct run *run, const struct awaited *awaited, uint32_t name)
{
    const struct hold *hold = name == NO_ID ? NULL : &submitted_of(run)->holds.items[name];
    return hold && (hold->as_job || (awaited->kind == AWAITED_OTHERS && hold->as_need));
}

/* The name that was held last time is looked at first, which is all that most calls cost. */
static bool must_wait(struct run *run, struct awaited *awaited)
{
    if (is_held(run, awaited, awaited->name) || (awaited->batch && awaited->batch->live))
        return true;
    struct arena arena = {0};
    struct ids unit = plan_unit(run->plan, &awaited->job);
    bool held = false;
    for (size_t i = 0; i < unit.len && !held; i++) {
        awaited->name = name_number(run, graph_job_name(run->graph, unit.items[i], &arena));
        held = is_held(run, awaited, awaited->name);
    }
    arena_release(&arena);
    return held;
}

/* Which of a resource's devices an earlier run gave out is not known, so its batch has all of them. */
static const struct submitted_batch *earlier_user(const struct run *run, const struct demand *demand)
{
    VEC_EACH (batch, &run->slurm->tracker.batches) {
        if ((*batch)->own)
            break;
        VEC_EACH (use, &demand->uses)
            if ((*batch)->stored->live &&
                strings_contain(&(*batch)->stored->resources, run->graph->recipe->resources.items[use->resource].name))
                return (*batch)->stored;
    }
    return NULL;
}

bool slurm_await_earlier(struct run *run, uint32_t job, const struct demand *demand)
{
    struct awaited awaited = {job, AWAITED_INHERITED, NO_ID, NULL};
    if (must_wait(run, &awaited)) {
        link_names(run, job, true);
    } else {
        awaited = (struct awaited){job, AWAITED_OTHERS, NO_ID, earlier_user(run, demand)};
        if (!must_wait(run, &awaited))
            return false;
    }
    if (awaited.kind == AWAITED_OTHERS)
        run_notice(run, "some jobs must wait for those that an earlier run gave to Slurm, which use their %s",
                   awaited.batch ? "resources" : "results");
    VEC_PUSH(&run->slurm->awaited, awaited);
    return true;
}

/* Nothing counts as forced or to be repeated here: the run that it asked for has just been. */
static bool decide_after(struct plan *plan, uint32_t job, struct arena *arena, struct decision *decision,
                         struct error *error)
{
    enum strictness before = plan->strictness;
    struct ids unit = plan_unit(plan, &job);
    VEC_EACH (member, &unit)
        plan->jobs[*member].cell_deleted = false;
    plan->strictness = STRICT_FINAL;
    bool ok = plan_decide(plan, job, arena, decision, error);
    plan->strictness = before;
    return ok;
}

static bool make_turn(struct run *run, const struct member *member, struct arena *arena, struct turn *turn,
                      struct error *error)
{
    const struct fate *fate = slurm_fate(run, graph_job_name(run->graph, member->job, arena));
    bool judged = member->has_entry && member->state != JOB_WAITING;
    *turn = (struct turn){.recorded = member->has_entry};
    turn->current = judged && (member->cause.kind == CAUSE_NONE || member->cause.kind == CAUSE_PAIR);
    if (turn->current || member->state == JOB_SKIPPED)
        return true;
    if (!member->has_entry && member->state == JOB_RUN) {
        turn->blocked = fate->blocked;
        turn->reason = fate->reason;
        return true;
    }
    struct strings causes = {0};
    if (!explain_member(run->plan, member, arena, &causes, error))
        return false;
    turn->blocked = member->state == JOB_BLOCKED;
    turn->reason = causes.len ? causes.items[0] : NULL;
    if (turn->reason && judged && member->cause.kind == CAUSE_RUN_KEY)
        turn->reason = arena_printf(arena, "%s since the job was submitted", turn->reason);
    for (size_t i = 0; judged && i < member->entry.files.len; i++) {
        const struct entry_file *file = &member->entry.files.items[i];
        if (file->role == ROLE_SPOILED) {
            turn_warn_spoiled(run, (struct cause){CAUSE_SPOILED, file->id}, arena);
            break;
        }
    }
    return true;
}

/* An earlier run's job stands for this run's if its result is current. If it has none, it is submitted again, unless
 * it was ended under this run's eyes: someone meant that. */
static bool stands(struct run *run, const struct decision *decision, struct arena *arena)
{
    bool current = true, lost = false;
    VEC_EACH (member, decision) {
        current = current && (member->state == JOB_FRESH || member->state == JOB_SKIPPED);
        lost = lost || slurm_fate(run, graph_job_name(run->graph, member->job, arena))->lost;
    }
    return current || lost;
}

static bool asks_for_another_run(const struct plan *plan, uint32_t job)
{
    return plan->jobs[job].forced || plan->jobs[job].cell_deleted || plan->selection.retry_failed;
}

/* Sets *settled unless the unit is to be decided about afresh. */
static bool try_settling(struct run *run, const struct awaited *awaited, struct arena *arena, bool *settled,
                         struct error *error)
{
    struct decision decision;
    bool own = awaited->kind == AWAITED_OWN;
    if (awaited->kind == AWAITED_OTHERS || (!own && asks_for_another_run(run->plan, awaited->job)))
        return true;
    if (!decide_after(run->plan, awaited->job, arena, &decision, error))
        return false;
    if (!own && !stands(run, &decision, arena))
        return true;
    struct turn *turns = ARENA_ARRAY(arena, struct turn, decision.len);
    for (size_t i = 0; i < decision.len; i++)
        if (!make_turn(run, &decision.items[i], arena, &turns[i], error))
            return false;
    turn_settle_unit(run, &decision, turns, arena);
    return *settled = true;
}

static void conclude(struct run *run, const struct awaited *awaited, struct arena *arena)
{
    struct error error;
    bool settled = false;
    if (!try_settling(run, awaited, arena, &settled, &error)) {
        if (error.kind == ERROR_SYSTEM)
            run_fail(run, &error);
        flow_give_up(run, awaited->job, JOB_WAITING, error.kind == ERROR_SYSTEM ? NULL : error_line(&error, arena));
    } else if (!settled) {
        VEC_PUSH(&run->woken, awaited->job);
    }
    link_names(run, awaited->job, false);
}

void slurm_collect(struct run *run)
{
    struct slurm *slurm = run->slurm;
    struct arena arena = {0};
    size_t kept = 0;
    files_expire(run->plan->store->files);
    VEC_EACH (awaited, &slurm->awaited) {
        if (must_wait(run, awaited))
            slurm->awaited.items[kept++] = *awaited;
        else
            conclude(run, awaited, &arena);
        arena_reset(&arena);
    }
    slurm->awaited.len = kept;
    arena_release(&arena);
}

static bool is_being_stopped(struct run *run, struct awaited *awaited)
{
    return awaited->kind != AWAITED_OTHERS && must_wait(run, awaited) && awaited->name < run->slurm->fates.len &&
           run->slurm->fates.items[awaited->name].ending;
}

void slurm_abandon(struct run *run, bool all, const char *reason)
{
    struct slurm *slurm = run->slurm;
    size_t kept = 0;
    VEC_EACH (awaited, &slurm->awaited) {
        if (!all && is_being_stopped(run, awaited)) {
            slurm->awaited.items[kept++] = *awaited;
        } else {
            link_names(run, awaited->job, false);
            flow_give_up(run, awaited->job, JOB_WAITING, reason);
        }
    }
    slurm->awaited.len = kept;
}
