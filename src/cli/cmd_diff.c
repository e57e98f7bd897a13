#include "cli/history_reader.h"
#include "history/show.h"

#include <inttypes.h>

static bool choose_runs(const struct past *past, const struct history_run **before, const struct history_run **after,
                        struct error *error)
{
    const struct strings *names = &past->sweep->operands;
    if (names->len > 2)
        return FAIL(error, "'diff' compares two runs, and %zu were named", names->len);
    if (!names->len && past->runs.len < 2) {
        error_set(error, "the history of %s has %s to compare", past->sweep->recipe->shown_path,
                  past->runs.len ? "one run, and no other" : "no runs");
        error_hint(error, "a run is kept if it changes a result, or has a --label");
        return false;
    }
    *before = names->len ? past_find(past, names->items[0], error) : &past->runs.items[past->runs.len - 2];
    if (!*before)
        return false;
    *after = names->len == 2 ? past_find(past, names->items[1], error) : &past->runs.items[past->runs.len - 1];
    return *after != NULL;
}

/* After --where or an interrupt, the run that finishes the sweep is best compared with one from before all that. */
static void advise_whole_run(const struct past *past, const struct history_diff *diff)
{
    const struct history_run *run = diff->before;
    while (run > past->runs.items && run->pending)
        run--;
    if (diff->pending_before.len && !run->pending)
        console_note(past->sweep->console, "run %" PRId64 " has a result for every cell: %s @%" PRId64 " @%" PRId64,
                     run->number, sweep_advice(past->sweep, "diff"), run->number, diff->after->number);
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    struct history_diff diff;
    const struct history_run *before, *after;
    struct past *past = sweep_load(&sweep, arena, console, arguments, &error) ? past_open(&sweep, &error) : NULL;
    if (!past || !choose_runs(past, &before, &after, &error) ||
        !history_diff(&past->history, before, after, console->verbose, &diff, &error))
        return console_fail(console, &error);
    if (arguments_has(arguments, OPTION_JSON))
        past_print_json(past, history_diff_json(arena, &diff));
    else
        history_print_diff(&console->pending, &diff, console->verbose, sweep_style(console));
    advise_whole_run(past, &diff);
    return EXIT_OK;
}

const struct subcommand cmd_diff = {
    .name = "diff",
    .usage = "[RECIPE] [RUN [RUN]]",
    .summary = "show how the results moved between two runs",
    .details = "Compares two runs of the history: the last two, or one with the last, or the two that are named. Name "
               "a run by its label, number or commit, or as last or last~N.",
    .options = OPTION_BIT(JSON),
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
