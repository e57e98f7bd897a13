#include "slurm/tracker.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "log/tail.h"
#include "slurm/eviction.h"
#include "store/journal.h"

#include <math.h>
#include <stdio.h>

#define GRACE_VARIABLE "XBENCH_SLURM_GRACE"
/* A line for each array that sbatch took: its first task, their count, and its id. */
#define ARRAYS_FILE "arrays"

/* An NFS client remembers for up to a minute that a file is absent. */
static const double USUAL_GRACE_SECONDS = 60;

const char *tracker_word(struct tracker *tracker, const char *text)
{
    uint32_t number = map_intern(&tracker->words, &tracker->arena, text, strlen(text));
    return tracker->words.keys.items[number].data;
}

struct tracked_task *tracker_next_task(const struct tracked_batch *batch, uint32_t from)
{
    for (; batch->stored->live && from < batch->stored->tasks.len; from++)
        if (!batch->stored->tasks.items[from].withdrawn)
            return &batch->tasks[from];
    return NULL;
}

static struct tracked_batch *add(struct tracker *tracker, struct submitted_batch *stored, bool own)
{
    struct tracked_batch *batch = ARENA_NEW(&tracker->arena, struct tracked_batch);
    *batch = (struct tracked_batch){.stored = stored, .own = own, .since = clock_steady()};
    batch->tasks = ARENA_ARRAY(&tracker->arena, struct tracked_task, stored->tasks.len);
    for (uint32_t i = 0; i < stored->tasks.len; i++)
        batch->tasks[i] = (struct tracked_task){.batch = batch, .number = i, .unsent = own, .active = NO_ID};
    VEC_ADD(&tracker->arena, &tracker->batches, batch);
    tracker->live += stored->live;
    return batch;
}

struct tracked_batch *tracker_add(struct tracker *tracker, struct submitted_batch *stored)
{
    return add(tracker, stored, true);
}

static void mark_sent(struct tracker *tracker, struct tracked_batch *batch, struct array array, const char *id)
{
    for (size_t i = array.first; i < batch->stored->tasks.len && i - array.first < array.count; i++) {
        batch->tasks[i].id = id ? tracker_word(tracker, id) : NULL;
        batch->tasks[i].first = array.first;
        batch->tasks[i].unsent = false;
        batch->tasks[i].witnessed = batch->own;
    }
}

/* If the id cannot be noted, squeue will tell it. */
void tracker_sent(struct tracker *tracker, struct tracked_batch *batch, struct array array, const char *id)
{
    mark_sent(tracker, batch, array, id);
    tracker->moved = true;
    if (!id)
        return;
    struct buf line = {0};
    struct error ignored;
    const char *path = path_join(&tracker->arena, array.dir, ARRAYS_FILE);
    buf_printf(&line, "%u %u %s\n", array.first, array.count, id);
    if (!journal_append(path, &line, &ignored) && file_was_absent(&ignored))
        file_write(path, line.data, line.len, &ignored);
    buf_release(&line);
}

static void recall_arrays(struct tracker *tracker, struct tracked_batch *batch)
{
    struct buf text = {0};
    struct error ignored;
    file_read(path_join(&tracker->arena, batch->stored->dir, ARRAYS_FILE), SIZE_MAX, &text, &ignored);
    for (char *line = text.data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        struct array array = {.first = (uint32_t)strtoul(line, &line, 10)};
        array.count = (uint32_t)strtoul(line, &line, 10);
        if (*line == ' ' && line[1] && !line[1 + strspn(line + 1, "0123456789")])
            mark_sent(tracker, batch, array, line + 1);
    }
    buf_release(&text);
}

bool tracker_init(struct tracker *tracker, struct store *store, struct error *error)
{
    *tracker = (struct tracker){.store = store, .client.lock = -1, .grace = USUAL_GRACE_SECONDS, .ask_by = INFINITY};
    VEC_EACH (stored, &store->submitted->batches)
        if ((*stored)->live)
            recall_arrays(tracker, add(tracker, *stored, false));
    const char *grace = getenv(GRACE_VARIABLE);
    char *rest = NULL;
    if (!grace || !*grace)
        return true;
    tracker->grace = strtod(grace, &rest);
    return (!*rest && isfinite(tracker->grace) && tracker->grace >= 0) ||
           FAIL(error, GRACE_VARIABLE " must be a number of seconds, not '%s'", grace);
}

void tracker_release(struct tracker *tracker)
{
    map_release(&tracker->words);
    arena_release(&tracker->arena);
}

static void set_active(struct tracker *tracker, struct tracked_task *task, const struct node_event *event)
{
    const struct tracker_listener *listener = &tracker->listener;
    const struct submitted_job *jobs = tracked_stored(task)->jobs.items;
    if (listener->job_moves && task->active != NO_ID)
        listener->job_moves(listener->context, jobs[task->active].name, NULL);
    task->active = event ? event->job : NO_ID;
    if (listener->job_moves && event)
        listener->job_moves(listener->context, jobs[event->job].name, event);
}

static void free_job(struct tracker *tracker, struct tracked_task *task, struct submitted_job *job,
                     const struct reply *reply, bool lost)
{
    if (!job->released && tracker->listener.job_freed)
        tracker->listener.job_freed(tracker->listener.context, task, job->name, reply, lost);
    submitted_release(tracker->store->submitted, job);
}

void tracker_drop(struct tracker *tracker, struct tracked_task *task, const struct reply *reply, bool lost)
{
    set_active(tracker, task, NULL);
    VEC_EACH (job, &tracked_stored(task)->jobs)
        free_job(tracker, task, job, reply, lost);
    if (tracker->resources)
        resources_release(tracker->resources, &task->claim);
    submitted_withdraw(tracker->store->submitted, task->batch->stored, task->number);
    tracker->live--;
    tracker->moved = true;
}

static bool can_be_seen(const struct tracker *tracker, const char *job, struct arena *arena)
{
    const char *dir = store_path(tracker->store, arena, job);
    struct record record;
    struct error ignored;
    folder_refresh(path_dirname(arena, dir));
    folder_refresh(dir);
    if (record_load(arena, dir, &record, &ignored) != RECORD_WHOLE)
        return false;
    VEC_EACH (name, &record.made)
        if (!file_exists(path_join(arena, dir, *name)))
            return false;
    VEC_EACH (file, &record.outside)
        if (!hash_is_zero(file->hash) && !file_exists(paths_absolute(&tracker->store->paths, arena, file->name)))
            return false;
    return true;
}

/* A job that ended long before this run began may have been cleaned away since. */
static bool is_late(const struct tracker *tracker, struct tracked_task *task, const struct node_event *event)
{
    struct arena arena = {0};
    bool seen = event->reply.kind != REPLY_DONE ||
                (!task->witnessed && clock_wall() - event->moment > tracker->grace) || tracker->hurry ||
                can_be_seen(tracker, tracked_stored(task)->jobs.items[event->job].name, &arena);
    arena_release(&arena);
    double now = clock_steady();
    task->late_since = task->late_since > 0 ? task->late_since : now;
    if (seen || now - task->late_since >= tracker->grace)
        task->late_since = 0;
    return task->late_since > 0;
}

/* False if the event must be taken again later. */
static bool take_event(struct tracker *tracker, struct tracked_task *task, const struct node_event *event)
{
    struct submitted_task *stored = tracked_stored(task);
    if (event->kind != NODE_STOPPED && event->job >= stored->jobs.len)
        return true;
    if (event->kind == NODE_ENDED && is_late(tracker, task, event))
        return false;
    tracker->moved = task->began = true;
    task->unsent = false;
    task->stopped = event->kind == NODE_STOPPED;
    set_active(tracker, task, event->kind == NODE_WAITS || event->kind == NODE_STARTED ? event : NULL);
    if (event->kind == NODE_BEGAN && !task->id && event->reply.text)
        task->id = tracker_word(tracker, event->reply.text);
    if (event->kind == NODE_STOPPED)
        tracker->ask_by = 0;
    if (event->kind == NODE_ENDED)
        free_job(tracker, task, &stored->jobs.items[event->job], &event->reply, false);
    return true;
}

static void read_task(struct tracker *tracker, struct tracked_task *task, struct arena *arena)
{
    struct buf events = {0};
    struct error ignored;
    struct node_event event;
    file_read(submitted_events_file(arena, task->batch->stored->dir, task->number), SIZE_MAX, &events, &ignored);
    for (size_t next = task->events_read; node_event_next(&events, &next, &event) && take_event(tracker, task, &event);)
        task->events_read = next;
    buf_release(&events);
    const struct submitted_task *stored = tracked_stored(task);
    if (stored->jobs.len && stored->jobs.items[stored->jobs.len - 1].released)
        tracker_drop(tracker, task, &(struct reply){.kind = REPLY_UNFINISHED}, true);
}

/* One listing of a batch's folder says which of its tasks have begun. */
void tracker_read(struct tracker *tracker)
{
    struct arena arena = {0};
    VEC_EACH (batch, &tracker->batches) {
        const struct submitted_batch *stored = (*batch)->stored;
        struct folder_entries entries = {0};
        struct error ignored;
        if (stored->live)
            folder_list(stored->dir, &arena, &entries, &ignored);
        VEC_EACH (entry, &entries) {
            char *rest;
            unsigned long task = strtoul(entry->name, &rest, 10);
            if (task < stored->tasks.len && text_equal(rest, ".events") && !stored->tasks.items[task].withdrawn)
                read_task(tracker, &(*batch)->tasks[task], &arena);
        }
        arena_reset(&arena);
    }
    arena_release(&arena);
}

const char *tracker_describe(const struct tracked_task *task, uint32_t job, struct arena *arena)
{
    bool pending = task->state && text_equal(task->state, "PENDING");
    bool on_node = task->began && !task->stopped && !pending;
    if (task->unsent)
        return "not yet submitted";
    if (task->late_since > 0 || task->gone_since > 0)
        return "leaving the queue";
    if (task->state && !pending && !text_equal(task->state, "RUNNING") && !slurm_state_is_final(task->state))
        return arena_printf(arena, "in the state %s", task->state);
    uint32_t active = task->active == NO_ID ? 0 : task->active;
    if (on_node || (task->state && !pending))
        return job == active ? "running" : "queued (behind others in a task)";
    return pending && !text_equal(task->reason, "None") ? arena_printf(arena, "queued (%s)", task->reason) : "queued";
}

/* What Slurm says, and when a task is taken for gone. */

/* squeue is asked after a fifth of the oldest task's age, within these bounds; sooner if a task is known to be ending.
 */
static const double ASK_LEAST = 2, ASK_MOST = 60, ASK_SHARE = 0.2, ASK_URGENT = 1, ASK_HURRIED = 0.25;
/* For a state that may be a step of a requeue, and for a job that may be on its way into the queue. */
static const double SHORT_GRACE_SECONDS = 4;

enum { MOST_UNSURE_SENDS = 3 };

double tracker_next_ask(const struct tracker *tracker)
{
    if (tracker->hurry)
        return tracker->asked_at + ASK_HURRIED;
    VEC_EACH (batch, &tracker->batches) {
        if (!(*batch)->stored->live)
            continue;
        double last = fmax(tracker->asked_at, (*batch)->since);
        double usual = last + fmin(fmax((last - (*batch)->since) * ASK_SHARE, ASK_LEAST), ASK_MOST);
        return fmin(usual, fmax(tracker->ask_by, tracker->asked_at + ASK_URGENT));
    }
    return INFINITY;
}

static bool is_alive(const struct tracked_task *task)
{
    return task->state && !slurm_state_is_final(task->state);
}

/* Of a task that is listed twice, the living one counts. */
static void take_listing(struct tracker *tracker, const struct queue_listing *listing, struct arena *arena)
{
    struct map names = {0};
    VEC_EACH (batch, &tracker->batches)
        map_add(&names, (*batch)->stored->name, strlen((*batch)->stored->name));
    TRACKER_EACH (task, tracker)
        task->state = task->reason = NULL;
    VEC_EACH (row, &listing->tasks) {
        uint32_t number = map_find(&names, row->batch, strlen(row->batch));
        struct tracked_batch *batch = number == NO_ID ? NULL : tracker->batches.items[number];
        if (!batch || row->task >= batch->stored->tasks.len || is_alive(&batch->tasks[row->task]))
            continue;
        struct tracked_task *task = &batch->tasks[row->task];
        task->id = tracker_word(tracker, row->id);
        task->first = row->first;
        task->state = tracker_word(tracker, row->state);
        task->reason = tracker_word(tracker, row->reason);
        task->unsent = false;
        if (!task->witnessed && !tracked_stored(task)->withdrawn && is_alive(task))
            task->witnessed = !text_equal(task->state, "COMPLETING") &&
                              !file_exists(path_join(arena, batch->stored->dir, SUBMITTED_STOP));
    }
    map_release(&names);
}

/* A listing with no job at all is what a broken squeue gives too, so it needs the controller's word. */
static bool is_truly_empty(struct tracker *tracker)
{
    const char *asked = NULL;
    TRACKER_EACH (task, tracker) {
        if (!task->id || task->id == asked)
            continue;
        if (!slurm_denies(&tracker->client, asked = task->id, task->batch->stored->name))
            return false;
    }
    return true;
}

/* How long a task must have been gone before its jobs are given up. */
static double grace_for(const struct tracker *tracker, const struct tracked_task *task)
{
    const char *state = task->state ? task->state : "";
    bool may_have_recorded = text_equal(state, "COMPLETED") || text_equal(state, "TIMEOUT") || (!*state && task->began);
    if (tracker->hurry || (task->id && !task->witnessed))
        return 0;
    if (text_equal(state, "CANCELLED") && (task->stopped || !task->began))
        return 0;
    return may_have_recorded && !task->stopped ? tracker->grace : fmin(tracker->grace, SHORT_GRACE_SECONDS);
}

static const char *explain_loss(const struct tracked_task *task, struct arena *arena)
{
    const char *output = slurm_output_file(arena, task->batch->stored->dir, task->first, task->number);
    const char *state = task->state ? task->state : eviction_words(arena, output);
    if (!task->id)
        return task->batch->last_said ? task->batch->last_said : "it never reached Slurm's queue";
    if (!state)
        return "it left Slurm's queue without a result";
    if (tracked_stored(task)->jobs.len > 1 && (text_equal(state, "TIMEOUT") || strstr(state, "TIME LIMIT")))
        return "Slurm's time limit ended its task (TIMEOUT); `time` must cover all the jobs of a task";
    struct strings lines = text_equal(state, "FAILED") ? log_tail(arena, output, 1) : (struct strings){0};
    const char *detail = lines.len ? lines.items[0] : task->reason;
    if (!detail || text_equal(detail, "None") || text_equal(state, "CANCELLED"))
        return arena_printf(arena, "Slurm ended it without a result (%s)", state);
    return arena_printf(arena, "Slurm ended it without a result (%s: %s)", state, detail);
}

static void judge_task(struct tracker *tracker, struct tracked_task *task, struct arena *arena)
{
    if (task->unsent || is_alive(task)) {
        task->gone_since = 0;
        return;
    }
    task->gone_since = task->gone_since > 0 ? task->gone_since : tracker->asked_at;
    double deadline = task->gone_since + grace_for(tracker, task);
    if (task->late_since > 0)
        return;
    if (tracker->asked_at < deadline) {
        tracker->ask_by = fmin(tracker->ask_by, deadline);
    } else if (task->batch->own && !task->id && !task->batch->ending && ++task->unsure_sends < MOST_UNSURE_SENDS) {
        task->gone_since = 0;
        tracker->moved = task->unsent = true;
    } else {
        tracker_drop(tracker, task, &(struct reply){.kind = REPLY_UNFINISHED, .text = explain_loss(task, arena)}, true);
    }
}

static const char *fetch_listing(struct tracker *tracker, struct arena *arena, struct queue_listing *listing)
{
    struct strings users = {0};
    VEC_EACH (batch, &tracker->batches)
        VEC_ADD(arena, &users, arena_printf(arena, "%u", (*batch)->stored->user));
    strings_sort_unique(&users);
    struct client_answer answer = slurm_list(&tracker->client, &users, arena, listing);
    tracker->no_squeue = answer.end == CLIENT_UNSTARTED;
    if (answer.end != CLIENT_PASSED)
        return answer.said;
    return listing->empty && !is_truly_empty(tracker) ? "squeue lists no job, but they are not known to be gone" : NULL;
}

/* The events are read after the listing too, so that a task which it shows as gone has had its last word. */
void tracker_ask(struct tracker *tracker)
{
    tracker_read(tracker);
    if (!tracker->live)
        return;
    struct arena arena = {0};
    struct queue_listing listing;
    const char *trouble = fetch_listing(tracker, &arena, &listing);
    (void)snprintf(tracker->trouble, sizeof tracker->trouble, "%s", trouble ? trouble : "");
    tracker->asked_at = clock_steady();
    tracker->ask_by = INFINITY;
    if (!trouble) {
        take_listing(tracker, &listing, &arena);
        tracker_read(tracker);
        TRACKER_EACH (task, tracker)
            judge_task(tracker, task, &arena);
    }
    arena_release(&arena);
}
