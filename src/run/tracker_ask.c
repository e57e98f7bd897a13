/* What the tracker learns from Slurm, and when it takes a task for gone. */

#include "slurm/tracker.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "slurm/eviction.h"
#include "log/tail.h"

#include <math.h>
#include <stdio.h>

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
static void take_listing(struct tracker *tracker, const struct listing *listing, struct arena *arena)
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

static const char *fetch_listing(struct tracker *tracker, struct arena *arena, struct listing *listing)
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
    struct listing listing;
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
