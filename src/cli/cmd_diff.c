#include "cli/history_reader.h"
#include "history/show.h"

#include <inttypes.h>

static bool choose_runs(const struct history_reader *reader, const struct history_run **before,
                        const struct history_run **after, struct error *error)
{
    const struct strings *names = &reader->sweep->operands;
    if (names->len > 2)
        return FAIL(error, "'diff' compares two runs, and %zu were named", names->len);
    if (!names->len && reader->runs.len < 2) {
        error_set(error, "the history of %s has %s to compare", reader->sweep->recipe->shown_path,
                  reader->runs.len ? "one run, and no other" : "no runs");
        error_hint(error, "a run is kept if it changes a result, or has a --label");
        return false;
    }
    *before =
        names->len ? history_reader_find(reader, names->items[0], error) : &reader->runs.items[reader->runs.len - 2];
    if (!*before)
        return false;
    *after = names->len == 2 ? history_reader_find(reader, names->items[1], error)
                             : &reader->runs.items[reader->runs.len - 1];
    return *after != NULL;
}

/* After --where or an interrupt, the run that finishes the sweep is best compared with one from before all that. */
static void advise_whole_run(const struct history_reader *reader, const struct history_diff *diff)
{
    const struct history_run *run = diff->before;
    while (run > reader->runs.items && run->pending)
        run--;
    if (diff->pending_before.len && !run->pending)
        console_note(reader->sweep->console, "run %" PRId64 " has a result for every cell: %s @%" PRId64 " @%" PRId64,
                     run->number, sweep_advice(reader->sweep, "diff"), run->number, diff->after->number);
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    struct history_diff diff;
    double within = 0;
    const struct history_run *before, *after;
    struct history_reader *reader =
        sweep_load(&sweep, arena, console, arguments, &error) ? history_reader_open(&sweep, &error) : NULL;
    if (!reader || !arguments_within(arguments, &within, &error) || !choose_runs(reader, &before, &after, &error) ||
        !history_diff(&reader->history, before, after, console->verbose, within, &diff, &error))
        return console_fail(console, &error);
    if (arguments_has(arguments, OPTION_JSON))
        console_print_json(console, history_diff_json(arena, &diff));
    else
        history_print_diff(&console->pending, &diff, console->verbose, console_style(console));
    advise_whole_run(reader, &diff);
    return EXIT_OK;
}

const struct subcommand cmd_diff = {
    .name = "diff",
    .usage = "[RECIPE] [RUN [RUN]]",
    .summary = "show how the results moved between two runs",
    .details = "Compares two runs of the history: the last two, or one with the last, or the two that are named. Name "
               "a run by its label, number or commit, or as last or last~N.",
    .options = OPTION_BIT(JSON) | OPTION_BIT(WITHIN),
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
