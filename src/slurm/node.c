#include "slurm/node.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "run/resources.h"
#include "slurm/eviction.h"
#include "slurm/node_files.h"
#include "slurm/node_fit.h"
#include "slurm/node_service.h"
#include "store/submitted.h"
#include "worker/channel.h"
#include "worker/lock.h"
#include "worker/serve.h"

#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

struct node_task {
    struct server server;
    const char *stop_file;
    int units, events;
    int log; /* the task's output file, as for eviction_find */
    off_t log_start;
    const char *time_limit; /* for the record of a job that runs into it; NULL if that is no result */
    uint32_t job;           /* the number of the unit's first */
    uint32_t ended;         /* jobs that had, before the task was requeued */
    bool has_run;           /* a unit, since the task began */
    bool stopped;
    struct strings logs; /* of the job that runs */
    struct arena arena;  /* for one unit */

    /* If the task's jobs are the clients of a service. */
    struct arena lasting;
    struct node_unit service_unit;
    struct node_service service;
    struct descriptors service_locks;
    struct reply service_reply; /* to its last start */
    bool service_tried, service_failed;
};

static void write_events(struct node_task *task, struct buf *entries)
{
    /* Closing a copy of the descriptor makes a network file system pass the entries on. */
    if (!file_write_all(task->events, entries->data, entries->len) || close(dup(task->events)) != 0) {
        perror("xbench: cannot write the task's events");
        task->stopped = true;
    }
    buf_release(entries);
}

static void tell(struct node_task *task, enum node_event_kind kind, size_t member, const char *text)
{
    struct buf entry = {0};
    node_event_append(&entry, &(struct node_event){kind, task->job + (uint32_t)member, clock_wall(), {.text = text}});
    write_events(task, &entry);
}

static bool is_evicted(struct node_task *task)
{
    return supervisor_cancelled(&task->server.supervisor) || eviction_find(task->log, task->log_start) != EVICTION_NONE;
}

/* Whatever a command does once Slurm has begun to end it, it has not ended by itself. */
static void heed_eviction(void *context, struct ending *ending)
{
    struct node_task *task = context;
    if (ending->how != ENDED_ITSELF && ending->how != ENDED_CANCEL && ending->how != ENDED_SERVICE)
        return;
    if (ending->returncode)
        eviction_pass_on(&task->arena, &task->logs);
    enum eviction eviction = eviction_find(task->log, task->log_start);
    if (eviction == EVICTION_NONE)
        return;
    bool is_result = eviction == EVICTION_TIME_LIMIT && task->time_limit;
    ending->how = is_result ? ENDED_SLURM_LIMIT : ENDED_CANCEL;
    ending->reason = is_result ? "Slurm ended it at its time limit" : "interrupted";
    ending->limit = task->time_limit;
}

/* False if the job should give up waiting. */
static bool pause_for(struct node_task *task, double seconds)
{
    supervisor_pause(&task->server.supervisor, clock_steady() + seconds);
    return !is_evicted(task) && !file_exists(task->stop_file);
}

static struct reply unfinished(const char *reason)
{
    return (struct reply){.kind = REPLY_UNFINISHED, .text = reason};
}

/* Slurm keeps its jobs off each other's devices, and the same number means another device on each node. So the lock of
 * a device that Slurm chose is taken as shared: it only waits for a user outside Slurm. */
static struct reply take_devices(struct node_task *task, struct node_unit *unit, struct arena *arena,
                                 struct descriptors *locks)
{
    struct strings as_sent = {0}, *paths = &unit->locks;
    VEC_EACH (path, paths)
        VEC_ADD(arena, &as_sent, *path);
    const char *no_device = node_fit_devices(unit, arena);
    if (no_device)
        return (struct reply){.kind = REPLY_BLOCKED, .text = no_device};
    strings_sort_unique(paths);
    for (bool told = false;; told = true) {
        struct error error;
        enum lock_result result = LOCK_TAKEN;
        for (size_t i = 0; result == LOCK_TAKEN && i < paths->len; i++)
            result = lock_try(paths->items[i], !strings_contain(&as_sent, paths->items[i]), locks, &error);
        if (result == LOCK_TAKEN)
            return (struct reply){.kind = REPLY_DONE};
        descriptors_close(locks);
        if (result == LOCK_FAILED)
            return (struct reply){.kind = REPLY_BLOCKED, .text = error_line(&error, &task->arena)};
        if (!told)
            tell(task, NODE_WAITS, 0, error_line(&error, &task->arena));
        if (!pause_for(task, LOCK_RETRY_SECONDS))
            return unfinished(NULL);
    }
}

static struct reply wait_for_guards(struct node_task *task, const struct request *job, size_t member)
{
    struct request request = {.kind = REQUEST_GUARDS, .root = job->root, .guards = job->guards};
    double since = clock_steady();
    for (bool told = false;; told = true) {
        struct arena_mark mark = arena_mark(&task->arena);
        struct reply reply = server_answer(&task->server, &request, &task->arena);
        double waited = clock_steady() - since;
        if (reply.kind != REPLY_BUSY || waited >= job->guards.items[reply.guard].wait)
            return reply;
        if (!told)
            tell(task, NODE_WAITS, member, reply.text);
        double pause = fmin(fmax(waited / 4, GUARD_RETRY_LEAST), GUARD_RETRY_MOST);
        arena_rewind(&task->arena, mark);
        if (!pause_for(task, fmin(pause, job->guards.items[reply.guard].wait - waited)))
            return unfinished(NULL);
    }
}

static const char *folder_of(struct node_task *task, const struct request *request)
{
    return path_join(&task->arena, request->spec.output, request->spec.name);
}

/* The folders were cleared when the unit was submitted, so whatever is in them is from an earlier try of this task's.
 */
static bool is_recorded(struct node_task *task, const struct node_unit *unit)
{
    VEC_EACH (request, &unit->requests) {
        struct record record;
        struct error ignored;
        if (record_load(&task->arena, folder_of(task, request), &record, &ignored) != RECORD_WHOLE ||
            !hash_equal(record.command_key, request->spec.command_key))
            return false;
    }
    return true;
}

static struct reply clear_folders(struct node_task *task, const struct node_unit *unit)
{
    struct error error;
    VEC_EACH (request, &unit->requests)
        if (!tree_remove(folder_of(task, request), NULL, &error))
            return (struct reply){.kind = REPLY_BROKEN, .text = error_line(&error, &task->arena)};
    return (struct reply){.kind = REPLY_DONE};
}

static struct reply start_service(struct node_task *task)
{
    struct node_unit *unit = &task->service_unit;
    struct request *request = &unit->requests.items[0];
    struct reply reply = {.kind = REPLY_DONE};
    if (!task->service_tried) {
        node_fit_folders(unit, &task->arena);
        reply = take_devices(task, unit, &task->lasting, &task->service_locks);
    }
    if (reply.kind != REPLY_DONE || (reply = wait_for_guards(task, request, 0)).kind != REPLY_DONE)
        return reply;
    const char *changed = node_fit_inputs(request, &task->arena);
    if (changed)
        return unfinished(changed);
    if ((reply = clear_folders(task, unit)).kind != REPLY_DONE)
        return reply;
    tell(task, NODE_WAITS, 0, arena_printf(&task->arena, "the service %s to start", request->spec.name));
    reply = node_service_start(&task->service, &task->server.supervisor, request, &task->service_locks);
    if (task->service.worker.pid || !is_evicted(task))
        return reply;
    clear_folders(task, unit);
    return unfinished(NULL);
}

/* REPLY_DONE once the task's service is up, or if it has none. Otherwise the reply for a client. */
static struct reply keep_service_up(struct node_task *task)
{
    struct node_service *service = &task->service;
    if (!task->service_unit.requests.len || node_service_is_up(service))
        return (struct reply){.kind = REPLY_DONE};
    node_service_stop(service);
    if (service_deaths_close(&service->deaths))
        return (struct reply){.kind = REPLY_BLOCKED,
                              .text = service_deaths_reason(task->service_unit.requests.items[0].spec.name,
                                                            service->last_death, &task->arena)};
    if (!task->service_failed) {
        struct reply *reply = &task->service_reply;
        *reply = start_service(task);
        reply->text = reply->text ? arena_strdup(&task->lasting, reply->text) : NULL;
        task->service_tried = true;
        task->service_failed = !service->worker.pid;
    }
    /* The service has used some of the task's time. */
    task->time_limit = NULL;
    return (struct reply){.kind = task->service_failed ? REPLY_UNSERVED : REPLY_DONE};
}

static struct reply run_beside_service(struct node_task *task, struct request *request, size_t member)
{
    for (;; node_service_stop(&task->service)) {
        struct reply reply = keep_service_up(task);
        if (reply.kind != REPLY_DONE)
            return reply;
        tell(task, NODE_STARTED, member, NULL);
        task->logs =
            spec_logs(&task->arena, folder_of(task, request), request->spec.stdout_name, request->spec.stderr_name);
        /* What this process holds when it forks counts toward the job's peak memory. */
        malloc_trim(0);
        reply = server_answer(&task->server, request, &task->arena);
        if (reply.record && task->service_tried)
            service_deaths_note(&task->service.deaths, reply.record);
        if (reply.kind != REPLY_UNSERVED)
            return reply;
    }
}

/* Sets *spoiled if a guard said busy after the job. */
static struct reply run_member(struct node_task *task, struct request *request, size_t member, bool *spoiled)
{
    struct reply reply = wait_for_guards(task, request, member);
    if (reply.kind != REPLY_DONE)
        return reply;
    const char *changed = node_fit_inputs(request, &task->arena);
    if (changed)
        return unfinished(changed);
    reply = run_beside_service(task, request, member);
    *spoiled = reply.kind == REPLY_BUSY;
    return reply;
}

/* The members after one that gets no record keep the replies that they have. */
static void run_members(struct node_task *task, struct node_unit *unit, struct reply *replies)
{
    const char *warning = NULL;
    bool spoiled = true;
    for (int tries = 0; spoiled && tries <= GUARD_MOST_RERUNS; tries++) {
        spoiled = false;
        replies[0] = clear_folders(task, unit);
        for (size_t i = 0; i < unit->requests.len && replies[i ? i - 1 : 0].kind == REPLY_DONE; i++) {
            replies[i] = run_member(task, &unit->requests.items[i], i, &spoiled);
            if (spoiled)
                warning = arena_printf(&task->arena, "a result of %s did not count: after it, %s",
                                       unit->requests.items[i].spec.name, replies[i].text);
        }
    }
    replies[0].warning = replies[0].warning ? replies[0].warning : warning;
}

static void run_unit(struct node_task *task, struct node_unit *unit, struct reply *replies)
{
    for (size_t i = 0; i < unit->requests.len; i++)
        replies[i] = unfinished("what it is paired with has no result");
    struct descriptors locks = {.len = 0};
    replies[0] = take_devices(task, unit, &task->arena, &locks);
    /* A job that had only the rest of a pack's time has not shown that it needs more than the limit. */
    task->time_limit = task->has_run ? NULL : unit->time_limit;
    task->has_run = true;
    if (replies[0].kind == REPLY_DONE)
        run_members(task, unit, replies);
    descriptors_close(&locks);
}

static bool ends_the_task(const struct reply *reply)
{
    return reply->kind == REPLY_BUSY || reply->kind == REPLY_GUARD_FAILED || reply->kind == REPLY_BROKEN ||
           reply->recovery_failed;
}

/* A unit that Slurm cuts short has not ended: the task may be requeued. */
static void take_unit(struct node_task *task, struct node_unit *unit)
{
    struct reply *replies = ARENA_ARRAY(&task->arena, struct reply, unit->requests.len);
    node_fit_folders(unit, &task->arena);
    if (!is_recorded(task, unit))
        run_unit(task, unit, replies);
    bool whole = true;
    for (size_t i = 0; i < unit->requests.len; i++)
        whole = whole && replies[i].kind == REPLY_DONE;
    if (!whole && is_evicted(task)) {
        task->stopped = true;
        return;
    }
    struct buf entries = {0};
    for (uint32_t i = 0; i < unit->requests.len; i++) {
        node_event_append(&entries, &(struct node_event){NODE_ENDED, task->job + i, clock_wall(), replies[i]});
        task->stopped |= ends_the_task(&replies[i]);
    }
    write_events(task, &entries);
}

/* If it never started, as when a requeued task had nothing left to do, it may still have a record. */
static void end_service(struct node_task *task)
{
    struct reply reply = task->service_tried ? task->service_reply : unfinished(NULL);
    node_service_stop(&task->service);
    reply.warning = task->service.warning;
    struct buf entry = {0};
    node_event_append(&entry, &(struct node_event){NODE_ENDED, task->job, clock_wall(), reply});
    write_events(task, &entry);
}

static bool take_units(struct node_task *task, struct error *error)
{
    for (struct node_unit unit; !task->stopped; arena_reset(&task->arena)) {
        if (!node_unit_read(task->units, &task->arena, &unit, error))
            return false;
        if (!unit.requests.len) {
            if (task->service_unit.requests.len)
                end_service(task);
            return true;
        }
        if (unit.requests.items[0].kind == REQUEST_SERVE) {
            task->service_unit = unit;
            task->lasting = task->arena;
            task->arena = (struct arena){0};
            continue;
        }
        if (is_evicted(task) || file_exists(task->stop_file))
            task->stopped = true;
        else if (task->job + unit.requests.len > task->ended)
            take_unit(task, &unit);
        task->job += (uint32_t)unit.requests.len;
    }
    node_service_stop(&task->service);
    tell(task, NODE_STOPPED, 0, NULL);
    return true;
}

/* The lock keeps out a twin, which a retried sbatch may have made. Some cluster file systems have no locks. */
static bool resume_events(struct node_task *task, const char *path, struct error *error)
{
    task->events = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (task->events < 0)
        return FAIL_SYSTEM(error, "cannot write %s", path);
    flock(task->events, LOCK_EX);
    struct buf events = {0};
    size_t whole = 0;
    bool ok = file_read(path, SIZE_MAX, &events, error);
    for (struct node_event event; node_event_next(&events, &whole, &event);)
        task->ended = event.kind == NODE_ENDED ? event.job + 1 : task->ended;
    ok = ok && (whole == events.len || ftruncate(task->events, (off_t)whole) == 0 ||
                FAIL_SYSTEM(error, "cannot write %s", path));
    buf_release(&events);
    return ok;
}

static bool begin(struct node_task *task, const char *dir, size_t number, struct error *error)
{
    struct stat status;
    if (!resume_events(task, submitted_events_file(&task->arena, dir, number), error) ||
        (task->units = file_open(submitted_task_file(&task->arena, dir, number), &status, error)) < 0 ||
        !server_start(&task->server, -1, error))
        return false;
    task->log = open("/proc/self/fd/2", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    task->log_start = lseek(task->log, 0, SEEK_END);
    task->server.review_ending = heed_eviction;
    task->server.context = task;
    const char *array = getenv("SLURM_ARRAY_JOB_ID");
    tell(task, NODE_BEGAN, 0, array ? array : getenv("SLURM_JOB_ID"));
    return true;
}

int node_main(const char *dir, const char *number)
{
    struct arena arena = {0};
    struct node_task task = {.stop_file = path_join(&arena, dir, SUBMITTED_STOP)};
    task.service.arena = &task.lasting;
    struct error error;
    closefrom(STDERR_FILENO + 1);
    bool ok = begin(&task, dir, strtoul(number, NULL, 10), &error) && take_units(&task, &error);
    if (!ok)
        (void)fprintf(stderr, "xbench: %s\n", error_line(&error, &arena));
    ok = ok && eviction_find(task.log, task.log_start) == EVICTION_NONE;
    server_release(&task.server);
    arena_release(&task.arena);
    arena_release(&task.lasting);
    arena_release(&arena);
    return ok ? 0 : 3;
}
