#include "cli/dry_run.h"

enum { SHOWN_FILES = 20 };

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
    if (!sweep_tracked(sweep, &sweep->graph->target_jobs[target], &files, error))
        return false;
    /* The project's own files matter more than the system's headers. */
    VEC_SORT(&files, compare_relative_first);
    size_t jobs = sweep->graph->target_jobs[target].len;
    channel_add(&console->out, &console->pending, COLOR_BOLD, sweep->recipe->targets.items[target].name);
    console_print(console, ": %zu job%s, tracking %zu file%s\n", jobs, plural(jobs), files.len, plural(files.len));
    size_t shown = console->verbose || files.len <= SHOWN_FILES + 1 ? files.len : SHOWN_FILES;
    for (size_t i = 0; i < shown; i++) {
        buf_puts(&console->pending, "  ");
        console_print_line(console, COLOR_NONE, files.items[i]);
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
    sweep_warn(&sweep);
    sweep_select_all(&sweep);
    sweep.looks_ahead = true;
    if (!sweep_survey(&sweep, STORE_READ, &error))
        return console_fail(console, &error);
    size_t jobs = sweep.graph->jobs.len, cells = sweep.graph->cells.len;
    channel_add(&console->out, &console->pending, COLOR_NONE, sweep.recipe->shown_path);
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
