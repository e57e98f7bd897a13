#include "base/text.h"
#include "cli/history_reader.h"
#include "history/tables.h"
#include "format/write_table.h"

static bool check_one_query(const struct sweep *sweep, struct error *error)
{
    if (sweep->operands.len == 1)
        return true;
    error_set(error, sweep->operands.len ? "'query' takes one query, in quotes" : "'query' needs a query");
    error_hint(error, "for example: %s 'SELECT * FROM cells'", sweep_advice(sweep, "query"));
    return false;
}

/* Results of jobs are in the table, so even what is meant for programs is tamed on its way to a terminal. */
static void add_for_terminal(struct buf *out, const struct buf *text)
{
    for (const char *at = buf_text(text), *end = at + text->len; at < end;) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\t' && *stop != '\r')
            stop++;
        text_add_printable(out, at, (size_t)(stop - at));
        if (stop < end && *stop != '\r')
            buf_putc(out, *stop);
        at = stop + 1;
    }
}

static void print_answer(struct console *console, const struct table *answer, const char *format_name)
{
    enum table_format format;
    if (!format_name || !table_format_named(format_name, &format)) {
        report_print_table(&console->pending, answer, sweep_style(console));
    } else if (!console->out.is_terminal) {
        table_write(&console->pending, answer, format, false);
    } else {
        struct buf text = {0};
        table_write(&text, answer, format, false);
        add_for_terminal(&console->pending, &text);
        buf_release(&text);
    }
}

static int ask_history(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    struct table answer = {0};
    if (!sweep_load(&sweep, arena, console, arguments, &error) || !check_one_query(&sweep, &error))
        return console_fail(console, &error);
    struct past *past = past_open(&sweep, &error);
    const struct history_run *run = past ? past_find(past, arguments->options[OPTION_RUN], &error) : NULL;
    if (!run || !history_query(&past->history, run, sweep.operands.items[0], &answer, &error))
        return console_fail(console, &error);
    print_answer(console, &answer, arguments->options[OPTION_FORMAT]);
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
    size_t left_out = with_stale ? 0 : sweep_count_stale(&sweep);
    struct table answer = {0};
    if ((with_stale && !plan_take_stale(sweep.plan, &error)) ||
        !reports_query(sweep.reports, sweep.plan, results_new(arena, sweep.plan, with_stale), sweep.operands.items[0],
                       arena, &answer, &error))
        return console_fail(console, &error);
    print_answer(console, &answer, arguments->options[OPTION_FORMAT]);
    if (left_out)
        console_warn(console, "left out %zu stale result%s; --stale includes stale results", left_out,
                     plural(left_out));
    return EXIT_OK;
}

const struct subcommand cmd_query = {
    .name = "query",
    .usage = "[RECIPE] SQL [NAME=VALUE...]",
    .summary = "ask about the results in SQL",
    .details = "Answers one SQLite query over the tables 'cells' and 'jobs', a table for each target, and one for each "
               "report. Runs no job.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(FORMAT) | OPTION_BIT(STALE) | OPTION_BIT(RUN),
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
