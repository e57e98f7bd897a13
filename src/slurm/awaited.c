#include "slurm/awaited.h"

#include "base/file.h"
#include "base/path.h"
#include "run/job_steps.h"
#include "run/ready.h"

struct awaited_unit {
    uint32_t job;
    enum { AWAITED_OWN, AWAITED_INHERITED, AWAITED_OTHERS } kind;
    uint32_t name;                       /* of a held job, among the submitted names; or NO_ID */
    const struct submitted_batch *batch; /* which has a resource that it needs, or NULL */
};

/* What is known of a submitted job, by the number of its name. */
struct fate {
    uint32_t job; /* NO_ID unless it is awaited */
    bool ending;  /* this run stops its task */
    bool lost;    /* while this run followed it */
    bool blocked;
    bool unserved; /* its service did not start */
    const char *reason;
};

struct awaited {
    struct run *run;
    struct tracker *tracker;
    VEC(struct awaited_unit) units;
    VEC(struct fate) fates;
};

static struct fate *fate_of(struct awaited *awaited, const char *job)
{
    uint32_t number = submitted_number(awaited->run->store->submitted, job);
    while (awaited->fates.len <= number)
        VEC_ADD(&awaited->run->arena, &awaited->fates, {.job = NO_ID});
    return &awaited->fates.items[number];
}

static void on_job_moves(void *context, const char *name, const struct node_event *event)
{
    struct awaited *awaited = context;
    struct run *run = awaited->run;
    const struct run_observer *observer = run->observer;
    uint32_t job = fate_of(awaited, name)->job;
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
            spec_logs(&arena, store_path(run->store, &arena, name), command.stdout_name, command.stderr_name);
        observer->job_started(observer->context, job, &logs);
    }
    arena_release(&arena);
}

static void heed_reply(struct run *run, const struct reply *reply)
{
    job_heed_reply(run, reply);
    if (reply->kind == REPLY_BUSY || reply->kind == REPLY_GUARD_FAILED) {
        run->summary->guard_stopped = true;
        run_stop(run, reply->text);
    }
}

static void on_job_freed(void *context, const struct tracked_task *task, const char *name, const struct reply *reply,
                         bool lost)
{
    struct awaited *awaited = context;
    struct fate *fate = fate_of(awaited, name);
    if (fate->job == NO_ID)
        return;
    const char *reason = lost && task->batch->ending ? NULL : reply->text;
    if (reply->kind == REPLY_DONE)
        reason = "it ended on its node, but its files did not appear here";
    fate->reason = reason ? tracker_word(awaited->tracker, reason) : NULL;
    fate->unserved = reply->kind == REPLY_UNSERVED;
    fate->lost = lost && task->witnessed;
    fate->blocked = reply->kind == REPLY_BLOCKED || reply->kind == REPLY_BUSY || reply->kind == REPLY_GUARD_FAILED;
    if (task->batch->own)
        heed_reply(awaited->run, reply);
}

struct awaited *awaited_new(struct run *run, struct tracker *tracker)
{
    struct awaited *awaited = ARENA_NEW(&run->arena, struct awaited);
    *awaited = (struct awaited){.run = run, .tracker = tracker};
    tracker->listener = (struct tracker_listener){awaited, on_job_moves, on_job_freed};
    tracker->resources = run->resources;
    return awaited;
}

size_t awaited_count(const struct awaited *awaited)
{
    return awaited->units.len;
}

/* Says which job each of the unit's names is, or without `link`, forgets it. */
static void link_names(struct awaited *awaited, uint32_t job, bool link)
{
    struct arena arena = {0};
    struct ids members = graph_unit(awaited->run->graph, &job);
    VEC_EACH (member, &members)
        *fate_of(awaited, graph_job_name(awaited->run->graph, *member, &arena)) =
            (struct fate){.job = link ? *member : NO_ID};
    arena_release(&arena);
}

void awaited_add_own(struct awaited *awaited, uint32_t job)
{
    link_names(awaited, job, true);
    VEC_ADD(&awaited->run->arena, &awaited->units, {job, AWAITED_OWN, NO_ID, NULL});
}

static bool is_held(const struct run *run, const struct awaited_unit *unit, uint32_t name)
{
    const struct hold *hold = name == NO_ID ? NULL : &run->store->submitted->holds.items[name];
    return hold && (hold->as_job || (unit->kind == AWAITED_OTHERS && hold->as_need));
}

/* The name that was held last time is looked at first, which is all that most calls cost. */
static bool must_wait(struct run *run, struct awaited_unit *unit)
{
    if (is_held(run, unit, unit->name) || (unit->batch && unit->batch->live))
        return true;
    struct arena arena = {0};
    struct ids members = graph_unit(run->graph, &unit->job);
    bool held = false;
    for (size_t i = 0; i < members.len && !held; i++) {
        const char *name = graph_job_name(run->graph, members.items[i], &arena);
        unit->name = map_find(&run->store->submitted->names, name, strlen(name));
        held = is_held(run, unit, unit->name);
    }
    arena_release(&arena);
    return held;
}

/* Which of a resource's devices an earlier run gave out is not known, so its batch has all of them. */
static const struct submitted_batch *earlier_user(const struct awaited *awaited, const struct demand *demand)
{
    VEC_EACH (batch, &awaited->tracker->batches) {
        if ((*batch)->own)
            break;
        VEC_EACH (use, &demand->uses)
            if ((*batch)->stored->live &&
                strings_contain(&(*batch)->stored->resources,
                                awaited->run->graph->recipe->resources.items[use->resource].name))
                return (*batch)->stored;
    }
    return NULL;
}

/* A service's folder is its task's until that ends, so clients that missed the task wait for the next. */
static bool add_if_service_is_held(struct awaited *awaited, uint32_t job, const struct ids *services)
{
    VEC_EACH (service, services) {
        struct awaited_unit unit = {*service, AWAITED_INHERITED, NO_ID, NULL};
        if (must_wait(awaited->run, &unit)) {
            VEC_ADD(&awaited->run->arena, &awaited->units, {job, AWAITED_OTHERS, unit.name, NULL});
            return true;
        }
    }
    return false;
}

bool awaited_add_if_held(struct awaited *awaited, uint32_t job, const struct demand *demand)
{
    struct run *run = awaited->run;
    struct awaited_unit unit = {job, AWAITED_INHERITED, NO_ID, NULL};
    if (must_wait(run, &unit)) {
        link_names(awaited, job, true);
    } else if (add_if_service_is_held(awaited, job, &demand->services)) {
        return true;
    } else {
        unit = (struct awaited_unit){job, AWAITED_OTHERS, NO_ID, earlier_user(awaited, demand)};
        if (!must_wait(run, &unit))
            return false;
    }
    if (unit.kind == AWAITED_OTHERS)
        run_notice(run, "some jobs must wait for those that an earlier run gave to Slurm, which use their %s",
                   unit.batch ? "resources" : "results");
    VEC_ADD(&run->arena, &awaited->units, unit);
    return true;
}

static bool judge_member(struct awaited *awaited, const struct member *member, struct arena *arena, struct job_end *end,
                         struct error *error)
{
    struct run *run = awaited->run;
    const struct fate *fate = fate_of(awaited, graph_job_name(run->graph, member->job, arena));
    bool judged = member->has_entry && member->state != JOB_WAITING;
    *end = (struct job_end){.recorded = member->has_entry};
    end->current = judged && (member->cause.kind == CAUSE_NONE || member->cause.kind == CAUSE_PAIR);
    if (end->current || member_is_left_out(member))
        return true;
    if (!member->has_entry && member->state == JOB_RUN) {
        end->blocked = fate->blocked;
        end->reason = fate->reason;
        return true;
    }
    struct strings causes = {0};
    if (!plan_explain_member(run->plan, member, arena, &causes, error))
        return false;
    end->blocked = member->state == JOB_BLOCKED;
    end->reason = causes.len ? causes.items[0] : NULL;
    if (end->reason && judged && member->cause.kind == CAUSE_RUN_KEY)
        end->reason = arena_printf(arena, "%s since the job was submitted", end->reason);
    for (size_t i = 0; judged && i < member->entry.files.len; i++) {
        const struct index_file *file = &member->entry.files.items[i];
        if (file->role == ROLE_SPOILED) {
            job_warn_spoiled(run, file->id, arena);
            break;
        }
    }
    return true;
}

/* An earlier run's job stands for this run's if its result is current. If it has none, it is submitted again, unless
 * it was ended under this run's eyes: someone meant that. */
static bool stands(struct awaited *awaited, const struct decision *decision, struct arena *arena)
{
    bool current = true, lost = false;
    VEC_EACH (member, decision) {
        current = current && (member->state == JOB_FRESH || member_is_left_out(member));
        lost = lost || fate_of(awaited, graph_job_name(awaited->run->graph, member->job, arena))->lost;
    }
    return current || lost;
}

/* Sets *settled unless the unit is to be decided about afresh. */
static bool try_settling(struct awaited *awaited, const struct awaited_unit *unit, struct arena *arena, bool *settled,
                         struct error *error)
{
    struct run *run = awaited->run;
    struct decision decision;
    bool own = unit->kind == AWAITED_OWN;
    if (unit->kind == AWAITED_OTHERS || (!own && plan_may_repeat(run->plan, unit->job)))
        return true;
    if (fate_of(awaited, graph_job_name(run->graph, unit->job, arena))->unserved)
        return true;
    if (!plan_decide_after_run(run->plan, unit->job, arena, &decision, error))
        return false;
    if (!own && !stands(awaited, &decision, arena))
        return true;
    struct job_end *ends = ARENA_ARRAY(arena, struct job_end, decision.len);
    for (size_t i = 0; i < decision.len; i++)
        if (!judge_member(awaited, &decision.items[i], arena, &ends[i], error))
            return false;
    job_settle_unit(run, &decision, ends, arena);
    return *settled = true;
}

static void conclude(struct awaited *awaited, const struct awaited_unit *unit, struct arena *arena)
{
    struct error error;
    bool settled = false;
    if (!try_settling(awaited, unit, arena, &settled, &error))
        ready_fail(awaited->run, unit->job, JOB_WAITING, &error);
    else if (!settled)
        ready_wake(awaited->run, unit->job);
    link_names(awaited, unit->job, false);
}

void awaited_collect(struct awaited *awaited)
{
    struct arena arena = {0};
    size_t kept = 0;
    files_expire(awaited->run->store->files);
    VEC_EACH (unit, &awaited->units) {
        if (must_wait(awaited->run, unit))
            awaited->units.items[kept++] = *unit;
        else
            conclude(awaited, unit, &arena);
        arena_reset(&arena);
    }
    awaited->units.len = kept;
    arena_release(&arena);
}

/* An earlier run's batch is this run's to end if this run would have submitted all that is left of it. */
static bool is_ours(struct awaited *awaited, const struct tracked_batch *batch)
{
    if (batch->own || awaited->run->graph->recipe->executor != EXECUTOR_SLURM)
        return batch->own;
    VEC_EACH (task, &batch->stored->tasks)
        VEC_EACH (job, &task->jobs)
            if (!job->released && fate_of(awaited, job->name)->job == NO_ID)
                return false;
    return true;
}

static void end_batch(struct awaited *awaited, struct tracked_batch *batch)
{
    struct error ignored;
    batch->ending = true;
    file_write(path_join(&awaited->run->arena, batch->stored->dir, SUBMITTED_STOP), "", 0, &ignored);
    VEC_EACH (task, &batch->stored->tasks)
        VEC_EACH (job, &task->jobs)
            fate_of(awaited, job->name)->ending |= !job->released;
}

static void leave_pending(struct awaited *awaited, uint32_t job, const char *reason)
{
    link_names(awaited, job, false);
    ready_give_up(awaited->run, job, JOB_WAITING, reason);
}

void awaited_stop(struct awaited *awaited)
{
    VEC_EACH (batch, &awaited->tracker->batches)
        if ((*batch)->stored->live && is_ours(awaited, *batch))
            end_batch(awaited, *batch);
    size_t kept = 0;
    VEC_EACH (unit, &awaited->units) {
        if (unit->kind != AWAITED_OTHERS && must_wait(awaited->run, unit) && unit->name < awaited->fates.len &&
            awaited->fates.items[unit->name].ending)
            awaited->units.items[kept++] = *unit;
        else
            leave_pending(awaited, unit->job, NULL);
    }
    awaited->units.len = kept;
}

void awaited_abandon(struct awaited *awaited, const char *reason)
{
    VEC_EACH (unit, &awaited->units)
        leave_pending(awaited, unit->job, reason);
    awaited->units.len = 0;
}
