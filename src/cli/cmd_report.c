#include "base/text.h"
#include "cli/sweep.h"
#include "run/run.h"

static void tell_of_page(struct sweep *sweep)
{
    console_note(sweep->console, "wrote %s",
                 console_path(sweep->arena, store_path(sweep->store, sweep->arena, REPORT_PAGE)));
}

/* While a run has the folder, or where it is read-only, the results can still be shown. */
static bool open_for_page(struct sweep *sweep, struct error *error)
{
    if (sweep_open(sweep, sweep->arena, STORE_CHANGE, error))
        return true;
    struct error refusal = *error;
    if (!sweep_open(sweep, sweep->arena, STORE_READ, error))
        return false;
    console_warn(sweep->console, "not writing " REPORT_PAGE ": %s", refusal.message);
    return true;
}

/* Only the page can mark a result as stale, so no other file is written. */
static int show_with_stale(struct sweep *sweep)
{
    struct error error;
    bool check_failed;
    if (!open_for_page(sweep, &error) || !sweep_plan(sweep, &error) || !plan_survey(sweep->plan, &error))
        return console_fail(sweep->console, &error);
    size_t stale = sweep_count_stale(sweep);
    enum page_wish page = sweep->store->writable ? PAGE_WRITE : PAGE_LEAVE;
    if (!plan_take_stale(sweep->plan, &error) ||
        !sweep_report(sweep, results_new(sweep->arena, sweep->plan, true), false, page, true, &check_failed, &error))
        return console_fail(sweep->console, &error);
    if (page == PAGE_WRITE)
        tell_of_page(sweep);
    if (stale)
        console_warn(sweep->console, "with --stale this includes %zu stale result%s", stale, plural(stale));
    return check_failed ? sweep->recipe->failure_exit : EXIT_OK;
}

/* After an undone edit the reports take the earlier results, and the cells' files must not go on showing the later. */
static bool refresh_cells(const struct sweep *sweep, const struct results *results, struct error *error)
{
    for (uint32_t job = 0; job < sweep->graph->jobs.len; job++)
        if (plan_state(sweep->plan, job) == JOB_RESTORE)
            return run_refresh(sweep->plan, results, error);
    return true;
}

static int write_current(struct sweep *sweep)
{
    struct error error;
    bool check_failed;
    if (!sweep_survey(sweep, STORE_CHANGE, &error))
        return console_fail(sweep->console, &error);
    size_t stale = sweep_count_stale(sweep);
    const struct results *results = results_new(sweep->arena, sweep->plan, false);
    if ((!stale && !refresh_cells(sweep, results, &error)) ||
        !sweep_report(sweep, results, !stale, stale ? PAGE_LEAVE : PAGE_WRITE, true, &check_failed, &error) ||
        !store_save(sweep->store, &error))
        return console_fail(sweep->console, &error);
    if (!stale) {
        tell_of_page(sweep);
        return check_failed ? sweep->recipe->failure_exit : EXIT_OK;
    }
    console_warn(sweep->console, "replaced no file, since %zu result%s stale; --stale shows %s, and '%s' says why",
                 stale, stale == 1 ? " is" : "s are", stale == 1 ? "it" : "them", sweep_advice(sweep, "status"));
    return EXIT_FAILED;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    const char *format = arguments->options[OPTION_FORMAT];
    if (format && !text_equal(format, "md") && !text_equal(format, "table")) {
        error_set(&error, "'report' prints as table or md, not as %s", format);
        error_hint(&error, "'query --format %s' prints one table, and a report's 'file' writes one", format);
        return console_fail(console, &error);
    }
    if (!sweep_prepare(&sweep, arena, console, arguments, &error))
        return console_fail(console, &error);
    if (!store_exists(sweep.recipe->output)) {
        console_warn(console, "there are no results in %s; '%s' makes them", console_path(arena, sweep.recipe->output),
                     sweep_advice(&sweep, "run"));
        return EXIT_FAILED;
    }
    return arguments_has(arguments, OPTION_STALE) ? show_with_stale(&sweep) : write_current(&sweep);
}

const struct subcommand cmd_report = {
    .name = "report",
    .usage = "[RECIPE] [TARGET...] [NAME=VALUE...]",
    .summary = "make the reports again, and " REPORT_PAGE ", running nothing",
    .details = "Writes and shows the reports from the results that are there, and writes " REPORT_PAGE
               ", which later runs keep up to date. While any result is stale it replaces no file, and exits with 1. "
               "With --stale it writes only " REPORT_PAGE ", where those are marked. With --format md it prints the "
               "verdict, the reports and the failures for a pull request.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(STALE) | OPTION_BIT(ALL) | OPTION_BIT(FORMAT),
    .perform = perform,
};
