#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/time_table.h"
#include "console/job_view.h"
#include "console/progress.h"
#include "log/tail.h"
#include "run/executor.h"
#include "run/signals.h"
#include "search/rounds.h"
#include "store/status.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { ENOUGH_SECONDS = 10, TAIL_LINES = 10 };

/* The progress of a run that tells only of the engine's notices, with one line of its own on a terminal. */
struct timer {
    struct progress progress; /* first, since the observer's context points at it */
    struct console muted;
    struct sweep sweep;
    struct time_request request;
    const char *folder; /* of the recipe and its output, until the command ends */
    bool live;
    struct screen screen;
    double started, started_wall;
    size_t runs;
};

static void on_job_settled(void *context, uint32_t job, enum settled_by how)
{
    struct timer *timer = context;
    if (how != SETTLED_RAN || !plan_outcomes(timer->sweep.plan)[job].passed)
        return;
    timer->runs++;
    /* A thousand runs' errors could fill the disk, and only those of a failure are shown. */
    struct arena arena = {0};
    (void)!truncate(job_view_path(timer->sweep.plan, job, JOB_LOG, &arena), 0);
    arena_release(&arena);
}

static void on_tick(void *context)
{
    struct timer *timer = context;
    struct arena arena = {0};
    if (timer->live && screen_begin(&timer->screen)) {
        screen_add(&timer->screen, COLOR_FAINT,
                   arena_printf(&arena, "timing: %zu run%s in %.0fs", timer->runs, plural(timer->runs),
                                clock_steady() - timer->started));
        screen_show(&timer->screen);
    }
    arena_release(&arena);
}

static bool on_checkpoint(void *context, struct error *error)
{
    (void)context, (void)error;
    return true;
}

/* The user never sees the recipe, so a mistake in it is told without its place. */
static int fail(const struct timer *timer, struct error *error)
{
    error->at = (struct position){0};
    if (strstr(error->message, "needs a shell")) {
        error_set(error, "%.*s", (int)strcspn(error->message, ","), error->message);
        error_hint(error, "add --shell, or put that word in quotes to pass it on as it is");
    }
    return console_fail(timer->sweep.console, error);
}

static bool load(struct timer *timer, struct sweep *sweep, const char *name, const char *text, struct error *error)
{
    const char *path = path_join(sweep->arena, timer->folder, name);
    if (!file_write(path, text, strlen(text), error))
        return false;
    sweep->settings.output = arena_printf(sweep->arena, "%s.out", path);
    sweep->recipe = recipe_load(sweep->arena, path, error);
    return sweep->recipe && sweep_finish(sweep, error) && sweep_build_graph(sweep, error);
}

static bool run_jobs(struct timer *timer, const struct results *results, struct error *error)
{
    struct sweep *sweep = &timer->sweep;
    timer->muted = (struct console){.out = sweep->console->out, .err = sweep->console->err, .quiet = true};
    timer->progress = (struct progress){.console = &timer->muted, .plan = sweep->plan, .results = results};
    timer->live = sweep->console->err.can_redraw && !sweep->console->quiet;
    struct run_options options = {.slots = 1,
                                  .fail_fast = true,
                                  .observer = progress_start(&timer->progress, 1),
                                  .executors =
                                      (const struct executor_type *const[]){&stamp_wait, &local_executor, NULL}};
    options.observer.job_settled = on_job_settled;
    options.observer.tick = on_tick;
    options.observer.tick_seconds = timer->live ? 0.5 : 0;
    options.observer.checkpoint = on_checkpoint;
    if (timer->live)
        screen_open(&timer->screen, sweep->console);
    bool ok = run_sweep(sweep->plan, results, &options, &(struct run_summary){0}, error);
    if (timer->live)
        screen_close(&timer->screen);
    progress_finish(&timer->progress);
    return ok;
}

/* The first job that did not pass, preferring one that says why; or NO_ID. */
static uint32_t find_failure(const struct sweep *sweep)
{
    const struct outcome *outcomes = plan_outcomes(sweep->plan);
    uint32_t found = NO_ID;
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++) {
        if (outcomes[job].passed || outcomes[job].absent)
            continue;
        if (outcomes[job].result || status_is(outcomes[job].status, STATUS_BLOCKED))
            return job;
        if (found == NO_ID)
            found = job;
    }
    return found;
}

/* Whether each command has been timed, and none has failed: after Ctrl-C, that is worth a table. */
static bool has_timed_all(const struct sweep *sweep)
{
    const struct outcome *outcomes = plan_outcomes(sweep->plan);
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++)
        if (!outcomes[job].passed && (outcomes[job].result || sweep->graph->jobs.items[job].rep <= 1))
            return false;
    return true;
}

static void tell_failure(const struct timer *timer, uint32_t job)
{
    const struct sweep *sweep = &timer->sweep;
    const struct time_request *request = &timer->request;
    const struct outcome *outcome = &plan_outcomes(sweep->plan)[job];
    struct buf text = {0};
    for (uint32_t axis = 0; axis < request->settings.assignments.len; axis++) {
        buf_printf(&text, "%s%s=", axis ? " " : " with ", request->settings.assignments.items[axis].name);
        value_print(&text, graph_axis_value(sweep->graph, graph_cell(sweep->graph, job), axis));
    }
    console_warn(sweep->console, "'%s' %s%s: %s",
                 request->commands.items[sweep->graph->jobs.items[job].cell % request->commands.len],
                 outcome->result ? "failed" : "cannot run", buf_text(&text),
                 outcome->reason ? outcome->reason : outcome->status);
    buf_truncate(&text, 0);
    if (!outcome->result && request->commands.len > 1 && !strchr(request->commands.items[0], ' '))
        buf_puts(&text, "  each word is a command of its own; put a command in quotes with its arguments\n");
    struct strings lines = log_tail(sweep->arena, job_view_path(sweep->plan, job, JOB_LOG, sweep->arena), TAIL_LINES);
    VEC_EACH (line, &lines)
        buf_printf(&text, "  | %s\n", *line);
    if (request->shell && outcome->result && outcome->result->returncode == 128 + SIGPIPE)
        buf_puts(&text,
                 "  a reader such as `head` left its pipe early; to allow that, start with `set +o pipefail;`\n");
    else if (!lines.len && outcome->result && outcome->result->returncode == 1)
        buf_puts(&text, "  if that is no failure, as with grep or diff, add --shell and end it with `|| true`\n");
    console_tell(sweep->console, &text);
    buf_release(&text);
}

/* Of the files that the saved recipe would take for inputs, those that have changed since the start. */
static bool find_written(struct timer *timer, struct strings *written, struct error *error)
{
    struct arena *arena = timer->sweep.arena;
    struct sweep sweep = {.arena = arena, .console = timer->sweep.console, .arguments = timer->sweep.arguments};
    if (!load(timer, &sweep, "saved.yaml", time_recipe_to_save(arena, &timer->request, timer->sweep.graph, written),
              error) ||
        !sweep_survey(&sweep, STORE_READ, error))
        return false;
    VEC_EACH (cell, &sweep.graph->cells) {
        struct strings files = {0};
        struct stat status;
        if (!plan_tracked(sweep.plan, sweep.graph->members.items[sweep.graph->groups.items[cell->jobs].first], arena,
                          &files, error))
            return false;
        VEC_EACH (file, &files)
            if (stat(*file, &status) == 0 &&
                (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec / 1e9 > timer->started_wall)
                VEC_ADD(arena, written, *file);
    }
    strings_sort_unique(written);
    return true;
}

static bool save(struct timer *timer, const char *path, struct error *error)
{
    struct strings written = {0};
    if (!find_written(timer, &written, error))
        return false;
    const char *text = time_recipe_to_save(timer->sweep.arena, &timer->request, timer->sweep.graph, &written);
    if (!file_write(path, text, strlen(text), error))
        return false;
    console_note(timer->sweep.console, "wrote the recipe %s", path);
    return true;
}

static int time_commands(struct timer *timer)
{
    struct sweep *sweep = &timer->sweep;
    struct error error;
    sweep->settings = timer->request.settings;
    sweep->selection.for_run = true;
    if (!load(timer, sweep, "time.yaml", time_recipe_to_run(sweep->arena, &timer->request), &error) ||
        !sweep_open(sweep, sweep->arena, STORE_WRITE, &error) || !sweep_plan(sweep, &error))
        return fail(timer, &error);
    VEC_EACH (command, &timer->request.commands) {
        char mark = time_request_unexpanded(&timer->request, *command);
        if (mark)
            console_warn(sweep->console, "without --shell, the %c in '%s' is passed on as it is", mark, *command);
    }
    rounds_end_repeating_at(sweep->plan, timer->started + ENOUGH_SECONDS);
    const struct results *results = results_new(sweep->arena, sweep->plan, false);
    if (!run_jobs(timer, results, &error))
        return fail(timer, &error);
    uint32_t failure = find_failure(sweep);
    if (failure != NO_ID && !signals_received())
        tell_failure(timer, failure);
    if (failure != NO_ID && !(signals_received() && has_timed_all(sweep)))
        return EXIT_FAILED;
    const char *path = sweep->arguments->options[OPTION_SAVE];
    if (!time_table_print(sweep, &timer->request, results, &error) || (path && !save(timer, path, &error)))
        return fail(timer, &error);
    return EXIT_OK;
}

/* Before anything is timed. */
static bool check_save(struct arena *arena, const char *path, struct error *error)
{
    struct stat status;
    if (path && lstat(path, &status) == 0)
        return FAIL(error, "--save: %s already exists", path);
    if (!path || access(path_resolve(arena, path_dirname(arena, path), "."), W_OK) == 0)
        return true;
    return FAIL(error, "--save: cannot write %s: %s", path, strerror(errno));
}

static bool make_folder(struct timer *timer, struct arena *arena, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = arena_printf(arena, "%s/xbench-time-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    timer->folder = folder;
    return mkdtemp(folder) || FAIL_SYSTEM(error, "cannot make the folder %s", folder);
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    /* An arena of its own, so that the output folder is closed before it is removed. */
    struct arena own = {0};
    struct timer timer = {.sweep = {.arena = &own, .console = console, .arguments = arguments},
                          .started = clock_steady(),
                          .started_wall = clock_wall()};
    struct error error;
    signals_catch();
    if (!time_request_read(arena, arguments, &timer.request, &error) ||
        !check_save(arena, arguments->options[OPTION_SAVE], &error) || !make_folder(&timer, arena, &error))
        return console_fail(console, &error);
    int status = time_commands(&timer);
    console_flush(console);
    arena_release(&own);
    return tree_remove(timer.folder, NULL, &error) ? status : console_fail(console, &error);
}

const struct subcommand cmd_time = {
    .name = "time",
    .usage = "COMMAND... [NAME=VALUES...]",
    .summary = "time and compare commands, without a recipe",
    .details = "Runs the commands in turns until their ratios to the first are known to 2%, or for about 10 seconds. "
               "Put each command in quotes. NAME=VALUES makes an axis for $NAME. The commands' output is thrown away, "
               "and no file is left.",
    .options = OPTION_BIT(RUNS) | OPTION_BIT(WITHIN) | OPTION_BIT(WARMUP) | OPTION_BIT(SHELL) | OPTION_BIT(PREPARE) |
               OPTION_BIT(FORMAT) | OPTION_BIT(SAVE),
    .operands = OPERANDS_COMMANDS,
    .perform = perform,
};
