#include "cli/display.h"

#include "base/clock.h"
#include "log/tail.h"
#include "run/signals.h"

#include <math.h>

enum { BAR_COLUMNS = 20, BAR_NEEDS_COLUMNS = 72, MOST_JOB_LINES = 16, LONGEST_ALIGNED_NAME = 40 };

static void add_bar(struct screen *screen, const struct activity *activity)
{
    char bar[BAR_COLUMNS + 1] = {0};
    size_t filled = activity->done < activity->total ? activity->done * BAR_COLUMNS / activity->total : BAR_COLUMNS;
    memset(bar, ' ', BAR_COLUMNS);
    memset(bar, '=', filled);
    screen_add(screen, TINT_NONE, "[");
    screen_add(screen, TINT_GOOD, bar);
    screen_add(screen, TINT_NONE, "] ");
}

static void add_totals(struct screen *screen, const struct activity *activity, struct arena *arena)
{
    if (screen->window.columns >= BAR_NEEDS_COLUMNS)
        add_bar(screen, activity);
    screen_add(screen, TINT_BOLD, arena_printf(arena, "%zu/%zu", activity->done, activity->total));
    if (signals_received()) {
        screen_add(screen, TINT_NOTABLE, "  stopping; Ctrl-C again to kill the jobs");
        return;
    }
    VEC_EACH (entry, &activity->tally) {
        screen_add(screen, TINT_NONE, entry > activity->tally.items ? ", " : "  ");
        screen_add(screen, entry->tint, arena_printf(arena, "%zu %s", entry->count, entry->status));
    }
    double left = activity_seconds_left(activity);
    if (left > 0)
        screen_add(screen, TINT_NONE, arena_printf(arena, "  about %s left", clock_format_duration(ceil(left)).text));
}

static const char *last_line(const struct active_job *active, struct arena *arena)
{
    VEC_EACH (log, &active->logs) {
        struct strings lines = log_tail(arena, *log, 1);
        if (lines.len)
            return lines.items[0];
    }
    return "";
}

static void add_job(struct screen *screen, const struct active_job *active, const char *name, struct arena *arena)
{
    double age = floor(clock_steady() - active->since);
    screen_next_line(screen);
    screen_add(screen, TINT_NONE,
               arena_printf(arena, "%6s  %s  ", age < 1 ? "0s" : clock_format_duration(age).text, name));
    if (active->waits_for)
        screen_add(screen, TINT_NOTABLE, arena_printf(arena, "waits for %s", active->waits_for));
    else
        screen_add(screen, TINT_FAINT, last_line(active, arena));
}

static void add_jobs(struct screen *screen, const struct activity *activity, struct arena *arena)
{
    const struct graph *graph = plan_graph(activity->plan);
    size_t room = screen->window.rows / 2 < MOST_JOB_LINES ? screen->window.rows / 2 : MOST_JOB_LINES;
    if (!room)
        return;
    size_t shown = activity->jobs.len <= room ? activity->jobs.len : room - 1, width = 0;
    const char *names[MOST_JOB_LINES];
    for (size_t i = 0; i < shown; i++) {
        names[i] = graph_job_name(graph, activity->jobs.items[i].job, arena);
        if (strlen(names[i]) > width && strlen(names[i]) <= LONGEST_ALIGNED_NAME)
            width = strlen(names[i]);
    }
    for (size_t i = 0; i < shown; i++)
        add_job(screen, &activity->jobs.items[i], arena_printf(arena, "%-*s", (int)width, names[i]), arena);
    if (shown < activity->jobs.len) {
        screen_next_line(screen);
        screen_add(screen, TINT_FAINT, arena_printf(arena, "%6s  and %zu more", "", activity->jobs.len - shown));
    }
}

void display_draw(struct screen *screen, const struct activity *activity)
{
    if (!screen_begin(screen))
        return;
    struct arena arena = {0};
    add_totals(screen, activity, &arena);
    if (activity->queue.len && screen->window.rows > 3) {
        screen_next_line(screen);
        screen_add(screen, TINT_NOTABLE, arena_printf(&arena, "Slurm: %s", activity->queue.data));
    }
    add_jobs(screen, activity, &arena);
    screen_show(screen);
    arena_release(&arena);
}
