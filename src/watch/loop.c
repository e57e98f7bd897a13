#include "watch/loop.h"

#include "git/revisions.h"
#include "plan/watched.h"
#include "run/signals.h"
#include "watch/list.h"

#include <limits.h>
#include <time.h>
#include <unistd.h>

/* A burst of edits is over after this long a pause. A file that is written without one gets a run now and then. */
static const double CALM_SECONDS = 0.2, PATIENCE_SECONDS = 5;

/* Nothing says who wrote a file, so a job that writes its own input looks like a person who saves during every run. */
enum { MOST_CHANGED_RUNS = 3, MOST_RUNS_IN_A_ROW = 20 };

struct watch {
    struct console *console;
    watch_runner *run;
    void *context;
    char folder[PATH_MAX]; /* the current one, or empty */
    struct watch_list list;
    uint32_t runs_in_a_row;
};

static int64_t file_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int run_once(struct watch *watch)
{
    /* The folder may have been removed and made again. If it is gone, the run says so. */
    (void)!chdir(watch->folder);
    struct arena arena = {0};
    struct plan *plan = NULL;
    struct watch_list list = {0};
    struct watched_run run = {.started = file_clock()};
    struct read_hook hook = watch_list_hook(&list);
    git_forget();
    read_hook_set(&hook);
    int status = watch->run(watch->context, &arena, &plan);
    read_hook_set(NULL);
    console_flush(watch->console);
    if (plan) {
        watch_list_add_plan(&list, plan);
        run.output = plan_graph(plan)->recipe->output;
        run.complete = plan_is_complete(plan);
    }
    watch_list_close(&list, &watch->list, &run);
    /* With no recipe to be found, the earlier list still says where it was. */
    watch_list_release(list.items.len ? &watch->list : &list);
    if (list.items.len)
        watch->list = list;
    arena_release(&arena);
    signals_release();
    return status;
}

/* "a.c and 2 more". NULL if nothing has changed. */
static const char *name_changes(const struct watch *watch, struct arena *arena)
{
    struct strings paths = {0};
    VEC_EACH (item, &watch->list.items)
        if (item->changed)
            VEC_ADD(arena, &paths, item->path);
    if (!paths.len)
        return NULL;
    const char *first = console_path(arena, paths.items[0]);
    return paths.len == 1 ? first : arena_printf(arena, "%s and %zu more", first, paths.len - 1);
}

static bool changes_look_like_edits(const struct watch *watch)
{
    VEC_EACH (item, &watch->list.items)
        if (item->changed && item->changed_runs < MOST_CHANGED_RUNS)
            return watch->runs_in_a_row < MOST_RUNS_IN_A_ROW;
    return false;
}

static bool must_run_again(struct watch *watch)
{
    struct arena arena = {0};
    const char *changes = name_changes(watch, &arena);
    bool again = changes_look_like_edits(watch);
    if (again)
        console_note(watch->console, "%s changed during the run", changes);
    else if (changes)
        console_warn(watch->console,
                     "%s changed during run after run, so the next one waits for an edit. If a job writes there, "
                     "list the path under its `outputs` or `ignore`",
                     changes);
    else
        VEC_EACH (item, &watch->list.items)
            item->changed_runs = 0;
    watch->runs_in_a_row = again ? watch->runs_in_a_row + 1 : 0;
    arena_release(&arena);
    return again;
}

/* Looks, with the watches in place first, so that no change can fall between the look and the wait. */
static bool look_or_wait(struct watch *watch, bool announce, bool *changed, struct error *error)
{
    struct arena arena = {0};
    struct notifier *notifier = notifier_new(&arena, error);
    *changed = notifier && watch_list_look(&watch->list, notifier) > 0;
    bool ok = notifier && notifier_check(notifier, error);
    if (ok && *changed)
        console_note(watch->console, "%s changed", name_changes(watch, &arena));
    else if (ok && announce)
        console_note(watch->console, "watching for changes; Ctrl-C ends it");
    ok = ok && (*changed || notifier_wait(notifier, CALM_SECONDS, PATIENCE_SECONDS, error));
    arena_release(&arena);
    return ok;
}

static bool wait_for_change(struct watch *watch, struct error *error)
{
    for (bool changed = false, first = true; !changed; first = false)
        if (!look_or_wait(watch, first, &changed, error))
            return false;
    VEC_EACH (item, &watch->list.items)
        if (item->changed)
            item->changed_runs = 0;
    return true;
}

static int keep_running(struct watch *watch)
{
    struct error error;
    for (;;) {
        int status = run_once(watch);
        if (signals_received() || !watch->list.items.len)
            return status;
        if (!must_run_again(watch) && !wait_for_change(watch, &error))
            return console_fail(watch->console, &error);
    }
}

int watch_loop(struct console *console, watch_runner *run, void *context)
{
    struct watch watch = {.console = console, .run = run, .context = context};
    if (!getcwd(watch.folder, sizeof watch.folder))
        watch.folder[0] = '\0';
    int status = keep_running(&watch);
    watch_list_release(&watch.list);
    return status;
}
