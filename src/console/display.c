#include "base/clock.h"
#include "console/activity.h"
#include "console/search_view.h"
#include "log/tail.h"
#include "run/signals.h"
#include "search/rounds.h"

#include <math.h>

enum {
    BAR_COLUMNS = 20,
    BAR_NEEDS_COLUMNS = 72,
    MOST_JOB_LINES = 16,
    MOST_SEARCH_LINES = 4,
    LONGEST_ALIGNED_NAME = 40
};

static void add_bar(struct screen *screen, const struct activity *activity)
{
    char bar[BAR_COLUMNS + 1] = {0};
    size_t filled = activity->done < activity->total ? activity->done * BAR_COLUMNS / activity->total : BAR_COLUMNS;
    memset(bar, ' ', BAR_COLUMNS);
    memset(bar, '=', filled);
    screen_add(screen, COLOR_NONE, "[");
    screen_add(screen, COLOR_GOOD, bar);
    screen_add(screen, COLOR_NONE, "] ");
}

static void add_totals(struct screen *screen, const struct activity *activity, struct arena *arena)
{
    if (screen->window.columns >= BAR_NEEDS_COLUMNS)
        add_bar(screen, activity);
    screen_add(screen, COLOR_BOLD, arena_printf(arena, "%zu/%zu", activity->done, activity->total));
    if (signals_received()) {
        screen_add(screen, COLOR_WARNING, "  stopping; Ctrl-C again to kill the jobs");
        return;
    }
    VEC_EACH (entry, &activity->tally) {
        screen_add(screen, COLOR_NONE, entry > activity->tally.items ? ", " : "  ");
        screen_add(screen, entry->color, arena_printf(arena, "%zu %s", entry->count, entry->status));
    }
    const struct search *search = rounds_search(activity->plan);
    double left = search && search->running ? 0 : activity_seconds_left(activity);
    if (left > 0)
        screen_add(screen, COLOR_NONE, arena_printf(arena, "  about %s left", clock_format_duration(ceil(left)).text));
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
    screen_add(screen, COLOR_NONE,
               arena_printf(arena, "%6s  %s  ", age < 1 ? "0s" : clock_format_duration(age).text, name));
    if (active->service)
        screen_add(screen, COLOR_GOOD, arena_printf(arena, "%s  ", active->service));
    if (active->waits_for)
        screen_add(screen, COLOR_WARNING, arena_printf(arena, "waits for %s", active->waits_for));
    else
        screen_add(screen, COLOR_FAINT, last_line(active, arena));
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
        screen_add(screen, COLOR_FAINT, arena_printf(arena, "%6s  and %zu more", "", activity->jobs.len - shown));
    }
}

static void add_searches(struct screen *screen, const struct search *search, struct arena *arena)
{
    size_t room = screen->window.rows / 6 < MOST_SEARCH_LINES ? screen->window.rows / 6 : MOST_SEARCH_LINES;
    for (uint32_t group = 0; search && room && group < search->graph->search_groups.len; group++) {
        if (!search->groups[group].is_running)
            continue;
        screen_next_line(screen);
        screen_add(screen, COLOR_NONE, search_view_progress(search, group, arena));
        room--;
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
        screen_add(screen, COLOR_WARNING, arena_printf(&arena, "Slurm: %s", activity->queue.data));
    }
    add_searches(screen, rounds_search(activity->plan), &arena);
    add_jobs(screen, activity, &arena);
    screen_show(screen);
    arena_release(&arena);
}
