#include "base/map.h"
#include "cli/dry_run.h"

enum { SHOWN_FILES = 20 };

/* Of all the target's jobs together, sorted. */
static bool find_tracked(struct sweep *sweep, uint32_t target, struct strings *files, struct error *error)
{
    struct arena scratch = {0};
    struct map seen = {0};
    bool ok = true;
    const struct ids *jobs = &sweep->graph->target_jobs[target];
    for (size_t i = 0; ok && i < jobs->len; i++) {
        struct strings tracked = {0};
        ok = plan_tracked(sweep->plan, jobs->items[i], &scratch, &tracked, error);
        VEC_EACH (file, &tracked)
            map_intern(&seen, sweep->arena, *file, strlen(*file));
        arena_reset(&scratch);
    }
    VEC_EACH (key, &seen.keys)
        VEC_ADD(sweep->arena, files, key->data);
    strings_sort_unique(files);
    map_release(&seen);
    arena_release(&scratch);
    return ok;
}

static int compare_relative_first(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int order = (first[0] == '/') - (second[0] == '/');
    return order ? order : strcmp(first, second);
}

static bool print_target(struct sweep *sweep, uint32_t target, struct error *error)
{
    struct console *console = sweep->console;
    struct strings files = {0};
    if (!find_tracked(sweep, target, &files, error))
        return false;
    /* The project's own files matter more than the system's headers. */
    VEC_SORT(&files, compare_relative_first);
    size_t jobs = sweep->graph->target_jobs[target].len;
    channel_add(&console->out, &console->pending, TINT_BOLD, sweep->recipe->targets.items[target].name);
    console_print(console, ": %zu job%s, tracking %zu file%s\n", jobs, plural(jobs), files.len, plural(files.len));
    size_t shown = console->verbose || files.len <= SHOWN_FILES + 1 ? files.len : SHOWN_FILES;
    for (size_t i = 0; i < shown; i++) {
        buf_puts(&console->pending, "  ");
        channel_add(&console->out, &console->pending, TINT_NONE, files.items[i]);
        console_print(console, "\n");
    }
    if (shown < files.len)
        console_print(console, "  and %zu more; -v lists them all\n", files.len - shown);
    return true;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    if (!sweep_load(&sweep, arena, console, arguments, &error) || !sweep_finish(&sweep, &error) ||
        !sweep_build(&sweep, &error))
        return console_fail(console, &error);
    sweep_select_all(&sweep);
    if (!sweep_survey(&sweep, STORE_READ, &error))
        return console_fail(console, &error);
    size_t jobs = sweep.graph->jobs.len, cells = sweep.graph->cells.len;
    channel_add(&console->out, &console->pending, TINT_NONE, sweep.recipe->shown_path);
    console_print(console, ": %zu job%s in %zu cell%s\n", jobs, plural(jobs), cells, plural(cells));
    VEC_EACH (target, &sweep.selection.targets)
        if (!print_target(&sweep, *target, &error))
            return console_fail(console, &error);
    dry_run_warn_blocked(&sweep);
    return EXIT_OK;
}

const struct subcommand cmd_check = {
    .name = "check",
    .usage = "[RECIPE] [TARGET...] [NAME=VALUE...]",
    .summary = "look for mistakes, and list the files that are tracked",
    .details = "Loads the recipe, counts its jobs, and lists for each target the files whose change would make a job "
               "stale. Runs no job.",
    .options = OPTIONS_SETTINGS,
    .perform = perform,
};
