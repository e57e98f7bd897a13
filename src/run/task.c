#include "run/task.h"

#include "base/clock.h"
#include "worker/process.h"
#include "run/signals.h"
#include "run/slurm.h"

#include <poll.h>
#include <sys/wait.h>

enum { ORPHAN_POLL_MS = 20 };

struct task *task_idle(struct run *run)
{
    struct task *task = NULL;
    VEC_EACH (known, &run->tasks)
        if (!(*known)->busy && (!task || !task->worker.pid))
            task = *known;
    if (!task)
        VEC_ADD(&run->arena, &run->tasks, task = ARENA_NEW(&run->arena, struct task));
    struct error error;
    if (task->worker.pid || worker_start(&task->worker, run->plan->store->lock, &error))
        return task;
    run->slots = run->busy;
    if (run->busy)
        run_notice(run, "%s; going on with %zu at a time", error.message, run->busy);
    else
        run_fail(run, &error);
    return NULL;
}

static void release(struct run *run, struct task *task)
{
    run->exclusive = run->exclusive && !task->claim.demand.exclusive;
    stock_release(run->stock, &task->claim);
    if (run->slurm)
        slurm_note_room(run);
    arena_reset(&task->arena);
    task->busy = false;
    run->busy--;
}

/* Gives the unit back, to be decided about afresh. */
static void reconsider(struct run *run, struct task *task)
{
    VEC_PUSH(&run->woken, task->job);
    release(run, task);
}

static bool is_rereading(const struct task *task)
{
    VEC_EACH (member, &task->decision)
        if (member->state == JOB_REREAD)
            return true;
    return false;
}

/* Ends the unit without a result for the member whose turn it is. */
static void cut_short(struct run *run, struct task *task, bool blocked, const char *reason)
{
    if (task->decided && !is_rereading(task)) {
        task->turns[task->at] = (struct turn){.blocked = blocked, .reason = reason};
        turn_settle_unit(run, &task->decision, task->turns, &task->arena);
    } else {
        flow_give_up(run, task->job, blocked ? JOB_BLOCKED : JOB_WAITING, reason);
    }
    release(run, task);
}

static void fail(struct run *run, struct task *task, const struct error *error)
{
    if (error->kind == ERROR_SYSTEM)
        run_fail(run, error);
    cut_short(run, task, error->kind != ERROR_SYSTEM,
              error->kind == ERROR_SYSTEM ? NULL : error_line(error, &task->arena));
}

/* A worker that died while it was idle is replaced. Any other death shows when its socket is read. */
static void send_request(struct run *run, struct task *task, struct request *request)
{
    struct error error;
    request->root = run->plan->store->places.root;
    request->guards = task->claim.guards;
    task->asking_guards = request->kind == REQUEST_GUARDS;
    if (worker_send(&task->worker, request, &task->claim.locks))
        return;
    worker_stop(&task->worker, true);
    if (worker_start(&task->worker, run->plan->store->lock, &error))
        worker_send(&task->worker, request, &task->claim.locks);
    else
        fail(run, task, &error);
}

/* Returns whether there is a member left that has work. */
static bool find_turn(struct task *task)
{
    for (; task->at < task->decision.len; task->at++)
        if (task->decision.items[task->at].state == JOB_RUN || task->decision.items[task->at].state == JOB_REREAD)
            return true;
    return false;
}

/* The keys are taken only now, since the unit may have waited long. If that changes what is to be done, the resources
 * that it holds may be the wrong ones, and it goes back. */
static bool decide(struct run *run, struct task *task)
{
    struct error error;
    struct plan *plan = run->plan;
    if (!plan_decide(plan, task->job, &task->arena, &task->decision, &error)) {
        fail(run, task, &error);
        return false;
    }
    bool as_queued = find_turn(task);
    VEC_EACH (member, &task->decision)
        as_queued = as_queued && member->state == plan->jobs[member->job].state;
    if (!as_queued) {
        reconsider(run, task);
        return false;
    }
    task->decided = true;
    task->turns = ARENA_ARRAY(&task->arena, struct turn, task->decision.len);
    task->pair = run->graph->jobs.items[task->job].pair == NO_ID ? 0 : record_new_id();
    return true;
}

static bool resolve_again(struct run *run, struct task *task)
{
    struct member *member = &task->decision.items[task->at];
    struct error error;
    if (!resolve_job(run->plan, member->job, &task->arena, &member->resolved, &error))
        fail(run, task, &error);
    else if (member->resolved.blocked)
        cut_short(run, task, true, member->resolved.blocked);
    else
        return true;
    return false;
}

static void start_job(struct run *run, struct task *task)
{
    if (signals_received() || (run->stopping && !task->decided)) {
        cut_short(run, task, false, NULL);
        return;
    }
    files_expire(run->plan->store->files);
    if (!(task->decided ? resolve_again : decide)(run, task))
        return;
    const struct member *member = &task->decision.items[task->at];
    struct request request = {.kind = member->state == JOB_RUN ? REQUEST_RUN : REQUEST_REREAD};
    struct spec *spec = &request.spec;
    struct error error;
    if (!turn_begin(run, member, task->claim.names, task->pair, &task->arena, spec, &error)) {
        fail(run, task, &error);
        return;
    }
    stock_equip(run->stock, &task->claim, &task->arena, spec);
    struct strings logs = {0};
    if (member->state == JOB_RUN && spec->argv.len)
        logs = spec_logs(&task->arena, member->resolved.scope->places.dir, spec->stdout_name, spec->stderr_name);
    run->observer->job_started(run->observer->context, member->job, &logs);
    send_request(run, task, &request);
}

static void start_turn(struct run *run, struct task *task)
{
    if (task->claim.guards.len)
        send_request(run, task, &(struct request){.kind = REQUEST_GUARDS});
    else
        start_job(run, task);
}

void task_start(struct run *run, struct task *task, uint32_t job)
{
    *task = (struct task){.worker = task->worker, .arena = task->arena, .claim = task->claim, .busy = true, .job = job};
    run->busy++;
    run->exclusive = task->claim.demand.exclusive;
    start_turn(run, task);
}

static void next_turn(struct run *run, struct task *task)
{
    task->at++;
    if (find_turn(task)) {
        start_turn(run, task);
    } else if (is_rereading(task)) {
        reconsider(run, task);
    } else {
        turn_settle_unit(run, &task->decision, task->turns, &task->arena);
        release(run, task);
    }
}

static void take_record(struct run *run, struct task *task, const struct reply *reply)
{
    struct member *member = &task->decision.items[task->at];
    struct record record;
    struct error error;
    if (record_from_value(&task->arena, reply->record, &record, &error) != RECORD_WHOLE) {
        error_set(&error, "a worker answered with a record that cannot be read");
        error.kind = ERROR_SYSTEM;
        fail(run, task, &error);
    } else if (member->state == JOB_REREAD) {
        files_expire_output(run->plan->store->files);
        judge_learn(run->plan, member->resolved.scope->name, &record, &task->arena, &member->entry);
        run->plan->jobs[member->job].must_run = run->jobs[member->job].reread = true;
        next_turn(run, task);
    } else {
        turn_record(run, member, &record, &task->arena, &task->turns[task->at]);
        if (!task->turns[task->at].current)
            task->at = task->decision.len - 1;
        next_turn(run, task);
    }
}

static void take_busy(struct run *run, struct task *task, const struct reply *reply)
{
    bool give_up =
        reply->kind == REPLY_GUARD_FAILED || stock_guard_busy(run->stock, &task->claim, reply->guard, reply->text);
    if (!task->asking_guards) {
        run_notice(run, "the result of %s does not count: after it, %s",
                   task->decision.items[task->at].resolved.scope->name, reply->text);
        give_up |= ++run->jobs[task->job].spoiled_by_guard > GUARD_MOST_RERUNS;
    }
    if (!give_up) {
        reconsider(run, task);
        return;
    }
    run->summary->guard_stopped = true;
    run_stop(run, reply->text);
    cut_short(run, task, true, reply->text);
}

static void take_reply(struct run *run, struct task *task, const struct reply *reply)
{
    struct error error;
    if (reply->warning)
        run_notice(run, "%s", reply->warning);
    if (reply->recovery_failed)
        run_stop(run, "a device could not be recovered");
    if (reply->kind == REPLY_DONE && task->asking_guards) {
        stock_guards_free(&task->claim);
        start_job(run, task);
    } else if (reply->kind == REPLY_DONE) {
        take_record(run, task, reply);
    } else if (reply->kind == REPLY_BUSY || reply->kind == REPLY_GUARD_FAILED) {
        take_busy(run, task, reply);
    } else if (reply->kind == REPLY_STALE) {
        struct job_plan *job = &run->plan->jobs[task->decision.items[task->at].job];
        job->must_run = job->no_restore = true;
        reconsider(run, task);
    } else if (reply->kind == REPLY_BROKEN) {
        error_set(&error, "%s", reply->text);
        error.kind = ERROR_SYSTEM;
        fail(run, task, &error);
    } else {
        /* A worker that was told to end its job takes no more. */
        if (reply->kind == REPLY_UNFINISHED)
            worker_stop(&task->worker, true);
        cut_short(run, task, reply->kind == REPLY_BLOCKED, signals_received() ? NULL : reply->text);
    }
}

/* The dead worker's processes are this one's children now, and their locks are still held here. */
static void end_orphans(struct run *run, struct arena *arena)
{
    struct pids spared = {0}, warned = {0};
    VEC_EACH (task, &run->tasks)
        VEC_ADD(arena, &spared, (*task)->worker.pid);
    VEC_EACH (stranger, &run->strangers)
        VEC_ADD(arena, &spared, *stranger);
    double deadline = clock_steady() + CONTAIN_GRACE_SECONDS;
    while (clock_steady() < deadline && signals_count() < 2 ? contain_signal(SIGTERM, &spared, &warned)
                                                            : contain_signal(SIGKILL, &spared, NULL))
        poll(NULL, 0, ORPHAN_POLL_MS);
    VEC_EACH (pid, &warned)
        waitpid(*pid, NULL, WNOHANG);
    VEC_RELEASE(&warned);
}

static void report_end(struct run *run, const struct task *task)
{
    files_expire(run->plan->store->files);
    if (!task->asking_guards)
        run->observer->job_ended(run->observer->context, task->decision.items[task->at].job);
}

void task_listen(struct run *run, struct task *task)
{
    struct reply reply;
    bool answered = worker_receive(&task->worker, &task->arena, &reply);
    if (!answered) {
        int status = worker_stop(&task->worker, true);
        end_orphans(run, &task->arena);
        reply = (struct reply){.kind = REPLY_UNFINISHED};
        reply.text = arena_printf(
            &task->arena, "its worker died (%s)",
            process_describe_exit(&task->arena, WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status)));
    }
    report_end(run, task);
    take_reply(run, task, &reply);
}

void task_abandon(struct run *run, struct task *task)
{
    run_notice(run, "process %d is still trying to end a job, and holds its locks until it has", task->worker.pid);
    worker_stop(&task->worker, false);
    report_end(run, task);
    cut_short(run, task, false, NULL);
}

void tasks_release(struct run *run)
{
    VEC_EACH (task, &run->tasks) {
        worker_stop(&(*task)->worker, true);
        arena_release(&(*task)->arena);
    }
}
