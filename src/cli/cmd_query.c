#include "cli/history_reader.h"
#include "history/tables.h"

static bool check_one_query(const struct sweep *sweep, struct error *error)
{
    if (sweep->operands.len == 1)
        return true;
    error_set(error, sweep->operands.len ? "'query' takes one query, in quotes" : "'query' needs a query");
    error_hint(error, "for example: %s 'SELECT * FROM cells'", sweep_advice(sweep, "query"));
    return false;
}

static int ask_history(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    struct table answer = {0};
    if (!sweep_load(&sweep, arena, console, arguments, &error) || !check_one_query(&sweep, &error))
        return console_fail(console, &error);
    struct history_reader *reader = history_reader_open(&sweep, &error);
    const struct history_run *run = reader ? history_reader_find(reader, arguments->options[OPTION_RUN], &error) : NULL;
    if (!run || !history_query(&reader->history, run, sweep.operands.items[0], &answer, &error))
        return console_fail(console, &error);
    console_print_table(console, &answer, arguments->options[OPTION_FORMAT]);
    return EXIT_OK;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    if (arguments_has(arguments, OPTION_RUN))
        return ask_history(arena, console, arguments);
    struct sweep sweep;
    struct error error;
    if (!sweep_prepare(&sweep, arena, console, arguments, &error) || !check_one_query(&sweep, &error) ||
        !sweep_survey(&sweep, STORE_READ, &error))
        return console_fail(console, &error);
    bool with_stale = arguments_has(arguments, OPTION_STALE);
    size_t stale = sweep_count_stale(&sweep);
    struct table answer = {0};
    if ((with_stale && !plan_take_stale(sweep.plan, &error)) ||
        !reports_query(sweep.reports, sweep.plan, results_new(arena, sweep.plan, with_stale), sweep.operands.items[0],
                       arena, &answer, &error))
        return console_fail(console, &error);
    console_print_table(console, &answer, arguments->options[OPTION_FORMAT]);
    if (stale && with_stale)
        console_warn(console, "with --stale this includes %zu stale result%s", stale, plural(stale));
    else if (stale)
        console_warn(console, "left out %zu stale result%s; --stale includes stale results", stale, plural(stale));
    return EXIT_OK;
}

const struct subcommand cmd_query = {
    .name = "query",
    .usage = "[RECIPE] SQL [NAME=VALUE...]",
    .summary = "ask about the results in SQL",
    .details = "Answers one SQLite query over the tables 'cells' and 'jobs', a table for each target, and one for each "
               "report. Runs no job.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(FORMAT) | OPTION_BIT(STALE) | OPTION_BIT(ALL) | OPTION_BIT(RUN),
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
