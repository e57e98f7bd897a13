#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/dry_run.h"
#include "cli/recording.h"
#include "console/progress.h"
#include "console/summary.h"
#include "run/signals.h"
#include "slurm/slurm.h"
#include "store/index.h"
#include "store/project.h"
#include "store/status.h"
#include "watch/loop.h"

#include <errno.h>

enum { MOST_SLOTS = 1000 * 1000 };

static bool read_slots(const struct sweep *sweep, struct run_options *options, struct error *error)
{
    const char *text = sweep->arguments->options[OPTION_JOBS];
    options->slots = sweep->recipe->jobs;
    options->slots_given = text ? !text_equal(text, "auto") : sweep->recipe->jobs_counted;
    if (!text)
        return true;
    struct value number =
        text_equal(text, "auto") ? value_int((int64_t)parallel_cpu_count()) : number_type_scalar(text, strlen(text));
    if (number.kind != VALUE_INT || number.integer < 1 || number.integer > MOST_SLOTS)
        return FAIL(error, "--jobs takes auto or a whole number from 1 to %d, not '%s'", MOST_SLOTS, text);
    options->slots = (uint32_t)number.integer;
    return true;
}

/* Those that a kept result can have. */
static struct strings failure_statuses(const struct sweep *sweep)
{
    struct strings statuses = {0};
    VEC_ADD(sweep->arena, &statuses, status_names[STATUS_FAILED]);
    VEC_ADD(sweep->arena, &statuses, status_names[STATUS_TIMEOUT]);
    VEC_ADD(sweep->arena, &statuses, status_names[STATUS_MISMATCH]);
    VEC_EACH (target, &sweep->recipe->targets)
        VEC_EACH (rule, &target->read->failures)
            VEC_ADD(sweep->arena, &statuses, rule->name);
    strings_sort_unique(&statuses);
    return statuses;
}

static bool read_retry(struct sweep *sweep, struct error *error)
{
    const char *list = sweep->arguments->options[OPTION_RETRY_FAILED];
    sweep->selection.retry_failed = list != NULL;
    if (!list || !*list)
        return true;
    struct strings valid = failure_statuses(sweep);
    for (char *rest = arena_strdup(sweep->arena, list), *status; (status = strsep(&rest, ","));) {
        if (!strings_contain(&valid, status)) {
            error_set(error, "--retry-failed: no job can fail with the status '%s'", status);
            error_suggest(error, status, valid.items, valid.len);
            return false;
        }
        VEC_ADD(sweep->arena, &sweep->selection.retry_statuses, status);
    }
    return true;
}

static bool read_options(struct sweep *sweep, struct run_options *options, struct error *error)
{
    options->detach = arguments_has(sweep->arguments, OPTION_DETACH);
    if (options->detach && sweep->recipe->executor != EXECUTOR_SLURM)
        return FAIL(error, "--detach leaves jobs to Slurm, and needs --executor slurm");
    sweep->selection.for_run = true;
    sweep->selection.force = arguments_has(sweep->arguments, OPTION_FORCE);
    options->fail_fast = arguments_has(sweep->arguments, OPTION_FAIL_FAST);
    return read_slots(sweep, options, error) && read_retry(sweep, error);
}

/* A root that is read-only, with the output folder elsewhere, is no reason not to run. A full disk is. */
static bool note_run(const struct sweep *sweep, struct error *error)
{
    const struct recipe *recipe = sweep->recipe;
    struct value settings = settings_to_value(sweep->arena, &sweep->settings, recipe);
    if (project_note(recipe->root, PROJECT_OUTPUTS, recipe->output, settings, error) &&
        project_note(recipe->root, PROJECT_RECIPES, recipe->path, settings, error))
        return true;
    if (error->number == ENOSPC || error->number == EDQUOT || error->number == EFBIG)
        return false;
    console_warn(sweep->console, "%s; other commands will need this run's settings to be given again", error->message);
    return true;
}

/* A run that was refused is not the last run. The output folder stays on its list, since it has been made. */
static void take_back_notes(const struct recipe *recipe, struct value of_recipe, struct value of_output)
{
    struct error ignored;
    project_note(recipe->root, PROJECT_OUTPUTS, recipe->output, of_output, &ignored);
    if (of_recipe.kind == VALUE_NULL)
        project_forget(recipe->root, PROJECT_RECIPES, recipe->path);
    else
        project_note(recipe->root, PROJECT_RECIPES, recipe->path, of_recipe, &ignored);
}

/* Whatever went wrong before, the reports are written. `status` is that of such an error, or EXIT_OK. */
static int conclude(struct sweep *sweep, const struct results *results, const struct run_summary *summary,
                    double started, int status)
{
    struct error error;
    bool check_failed, show = !arguments_has(sweep->arguments, OPTION_JSON);
    index_evict(sweep->store->index);
    if (!sweep_report(sweep, results, true, PAGE_REFRESH, show, &check_failed, &error))
        status = console_fail(sweep->console, &error);
    if (!store_save(sweep->store, &error) && status == EXIT_OK)
        status = console_fail(sweep->console, &error);
    bool passed =
        summary_tell(sweep->console, sweep->plan, sweep->arguments->recipe, summary, clock_steady() - started);
    if (status != EXIT_OK)
        return status;
    if (summary->guard_stopped)
        return EXIT_GUARD;
    return passed && !check_failed ? EXIT_OK : sweep->recipe->failure_exit;
}

static int run_jobs(struct sweep *sweep, struct run_options *options, double started)
{
    const struct recipe *recipe = sweep->recipe;
    struct error error;
    if (!sweep_open(sweep, sweep->arena, STORE_WRITE, &error))
        return console_fail(sweep->console, &error);
    struct value of_recipe = project_recall(sweep->arena, recipe->root, PROJECT_RECIPES, recipe->path);
    struct value of_output = project_recall(sweep->arena, recipe->root, PROJECT_OUTPUTS, recipe->output);
    if (!note_run(sweep, &error) || !sweep_plan(sweep, &error)) {
        take_back_notes(recipe, of_recipe, of_output);
        return console_fail(sweep->console, &error);
    }
    const struct results *results = results_new(sweep->arena, sweep->plan, false);
    struct progress progress = {.console = sweep->console,
                                .plan = sweep->plan,
                                .results = results,
                                .reports = sweep->reports,
                                .json = arguments_has(sweep->arguments, OPTION_JSON)};
    struct run_summary summary = {0};
    recording_start(sweep, &summary);
    signals_catch();
    options->observer = progress_start(&progress, recipe->executor == EXECUTOR_SLURM ? MOST_SLOTS : options->slots);
    static const struct executor_type *const executors[] = {&stamp_wait, &slurm_executor, &local_executor, NULL};
    options->executors = executors;
    bool ok = run_sweep(sweep->plan, results, options, &summary, &error);
    progress_finish(&progress);
    int status = ok ? EXIT_OK : console_fail(sweep->console, &error);
    if (status != EXIT_USAGE || summary.ran)
        return conclude(sweep, results, &summary, started, status);
    take_back_notes(recipe, of_recipe, of_output);
    return status;
}

/* Fills *sweep as far as it gets. The output folder stays locked until the arena is released. */
static int run_once(struct sweep *sweep, struct arena *arena, struct console *console,
                    const struct arguments *arguments)
{
    double started = clock_steady();
    struct run_options options = {0};
    struct error error;
    if (!sweep_load(sweep, arena, console, arguments, &error) || !sweep_finish(sweep, &error) ||
        !read_options(sweep, &options, &error) || !sweep_build(sweep, &error))
        return console_fail(console, &error);
    sweep_warn(sweep);
    if (arguments_has(arguments, OPTION_DRY_RUN))
        return dry_run_print(sweep, &error) ? EXIT_OK : console_fail(console, &error);
    return run_jobs(sweep, &options, started);
}

struct watched_command {
    struct console *console;
    struct arguments arguments;
};

/* --force and --retry-failed are for the first run alone. */
static int run_watched(void *context, struct arena *arena, struct plan **plan)
{
    struct watched_command *command = context;
    struct sweep sweep;
    int status = run_once(&sweep, arena, command->console, &command->arguments);
    *plan = sweep.plan;
    if (sweep.plan && status != EXIT_USAGE)
        command->arguments.options[OPTION_FORCE] = command->arguments.options[OPTION_RETRY_FAILED] = NULL;
    return status;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    if (arguments_has(arguments, OPTION_WATCH) && file_exists(arguments->recipe ? arguments->recipe : DEFAULT_RECIPE))
        return watch_loop(console, run_watched, &(struct watched_command){console, *arguments});
    return run_once(ARENA_NEW(arena, struct sweep), arena, console, arguments);
}

const struct subcommand cmd_run = {
    .name = "run",
    .usage = "[RECIPE] [TARGET...] [NAME=VALUE...]",
    .summary = "run what is not fresh, and write the reports (the default)",
    .details = "Runs the jobs of the targets, and those that they need, unless they are fresh. Then writes the "
               "reports. Exits with 0 if every job passed or failed as expected.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(JOBS) | OPTION_BIT(DRY_RUN) | OPTION_BIT(FORCE) |
               OPTION_BIT(RETRY_FAILED) | OPTION_BIT(WHERE) | OPTION_BIT(FAIL_FAST) | OPTION_BIT(KEEP_GOING) |
               OPTION_BIT(JSON) | OPTION_BIT(LABEL) | OPTION_BIT(DETACH) | OPTION_BIT(WATCH),
    .perform = perform,
};
