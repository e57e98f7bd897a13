#include "console/activity.h"

#include "base/clock.h"
#include "store/index.h"

#include <math.h>

/* About how many of a target's jobs are looked up for their last durations. */
enum { RECALLED_JOBS = 256 };

/* Before this much time, how many jobs overlap says little. */
static const double settling_seconds = 2;

static void recount(struct activity *activity, uint32_t job)
{
    bool selected = plan_outcomes(activity->plan)[job].selected;
    size_t change = (size_t)(selected - activity->counted.items[job]);
    activity->total += change;
    activity->paces[plan_graph(activity->plan)->jobs.items[job].target].left += change;
    activity->counted.items[job] = selected;
}

static void count_new_jobs(struct activity *activity)
{
    while (activity->counted.len < plan_graph(activity->plan)->jobs.len) {
        VEC_PUSH(&activity->counted, false);
        recount(activity, (uint32_t)activity->counted.len - 1);
    }
}

void activity_count(struct activity *activity, uint32_t job)
{
    count_new_jobs(activity);
    recount(activity, job);
}

void activity_init(struct activity *activity, const struct plan *plan, uint32_t slots)
{
    *activity = (struct activity){.plan = plan, .slots = slots};
    activity->paces = xcalloc(plan_graph(plan)->recipe->targets.len, sizeof *activity->paces);
    count_new_jobs(activity);
}

void activity_release(struct activity *activity)
{
    VEC_EACH (active, &activity->jobs)
        arena_release(&active->arena);
    VEC_RELEASE(&activity->jobs);
    VEC_RELEASE(&activity->counted);
    tally_release(&activity->tally);
    buf_release(&activity->queue);
    free(activity->paces);
}

static struct target_pace *pace_of(const struct activity *activity, uint32_t job)
{
    return &activity->paces[plan_graph(activity->plan)->jobs.items[job].target];
}

struct active_job *activity_find(struct activity *activity, uint32_t job)
{
    VEC_EACH (active, &activity->jobs)
        if (active->job == job)
            return active;
    return NULL;
}

static void forget(struct activity *activity, struct active_job *active)
{
    arena_release(&active->arena);
    memmove(active, active + 1, (size_t)(activity->jobs.items + --activity->jobs.len - active) * sizeof *active);
}

static struct active_job *add_job(struct activity *activity, uint32_t job)
{
    VEC_PUSH(&activity->jobs, {.job = job, .since = clock_steady()});
    return &activity->jobs.items[activity->jobs.len - 1];
}

struct active_job *activity_start(struct activity *activity, uint32_t job, const struct strings *logs)
{
    struct active_job *active = activity_find(activity, job);
    if (active)
        forget(activity, active);
    active = add_job(activity, job);
    VEC_EACH (log, logs)
        VEC_ADD(&active->arena, &active->logs, arena_strdup(&active->arena, *log));
    if (activity->first_start == 0)
        activity->first_start = active->since;
    return active;
}

void activity_wait(struct activity *activity, uint32_t job, const char *what)
{
    struct active_job *active = activity_find(activity, job);
    if (what) {
        active = active ? active : add_job(activity, job);
        active->waits_for = arena_strdup(&active->arena, what);
    } else if (active && active->waits_for) {
        forget(activity, active);
    }
}

void activity_end(struct activity *activity, uint32_t job)
{
    struct active_job *active = activity_find(activity, job);
    if (!active)
        return;
    /* Without logs no command ran, and to read a result again says nothing about how long one takes. */
    if (active->logs.len && !active->service) {
        double seconds = clock_steady() - active->since;
        pace_of(activity, job)->timed++;
        pace_of(activity, job)->timed_seconds += seconds;
        activity->busy_seconds += seconds;
    }
    forget(activity, active);
}

void activity_settle(struct activity *activity, uint32_t job, enum settled_by how)
{
    const struct outcome *outcome = &plan_outcomes(activity->plan)[job];
    struct target_pace *pace = pace_of(activity, job);
    activity->done++;
    tally_add(&activity->tally, outcome);
    pace->left -= pace->left > 0;
    if (how != SETTLED_RAN && outcome->result) {
        pace->kept++;
        pace->kept_seconds += outcome->result->seconds;
    }
}

void activity_reopen(struct activity *activity, uint32_t job)
{
    activity->done--;
    tally_remove(&activity->tally, &plan_outcomes(activity->plan)[job]);
    pace_of(activity, job)->left++;
}

void activity_recall_durations(struct activity *activity)
{
    const struct graph *graph = plan_graph(activity->plan);
    struct arena scratch = {0};
    for (size_t target = 0; target < graph->recipe->targets.len; target++) {
        struct target_pace *pace = &activity->paces[target];
        const struct ids *jobs = &graph->target_jobs[target];
        for (size_t i = 0; pace->left && i < jobs->len; i += 1 + jobs->len / RECALLED_JOBS, arena_reset(&scratch)) {
            const struct outcome *outcome = &plan_outcomes(activity->plan)[jobs->items[i]];
            const char *name = graph_job_name(graph, jobs->items[i], &scratch);
            struct index_entry entry;
            if (outcome->selected && !outcome->settled &&
                index_get(plan_store(activity->plan)->index, name, &scratch, &entry)) {
                pace->kept++;
                pace->kept_seconds += entry.result.seconds;
            }
        }
    }
    arena_release(&scratch);
}

/* NaN if no job of the target has been timed. */
static double usual_seconds(const struct target_pace *pace)
{
    if (pace->timed)
        return pace->timed_seconds / (double)pace->timed;
    return pace->kept ? pace->kept_seconds / (double)pace->kept : NAN;
}

/* Locks, devices and exclusive jobs all make it less than -j, so it is measured. */
static double overlap(const struct activity *activity, double now, size_t running, double running_seconds)
{
    double elapsed = now - activity->first_start;
    double seen = elapsed < settling_seconds ? (double)running : (activity->busy_seconds + running_seconds) / elapsed;
    return fmin(fmax(seen, 1), activity->slots);
}

double activity_seconds_left(const struct activity *activity)
{
    double work = 0, now = clock_steady(), running_seconds = 0, longest = 0;
    size_t known = 0, left = 0, running = 0;
    for (size_t target = 0; target < plan_graph(activity->plan)->recipe->targets.len; target++) {
        const struct target_pace *pace = &activity->paces[target];
        left += pace->left;
        if (!isnan(usual_seconds(pace))) {
            known += pace->left;
            work += (double)pace->left * usual_seconds(pace);
        }
    }
    if (!known || activity->first_start == 0)
        return -1;
    work *= (double)left / (double)known;
    VEC_EACH (active, &activity->jobs) {
        double age = now - active->since, usual = usual_seconds(pace_of(activity, active->job));
        if (active->waits_for || active->service)
            continue;
        running++;
        running_seconds += age;
        work -= fmin(age, usual);
        longest = fmax(longest, usual - age);
    }
    return fmax(work / overlap(activity, now, running, running_seconds), longest);
}
