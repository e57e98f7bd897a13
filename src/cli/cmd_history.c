#include "cli/history_reader.h"
#include "history/show.h"

/* A run whose sources are damaged is still listed. */
static const struct source_changes *find_changes(struct past *past)
{
    const struct history_run *runs = past->runs.items;
    struct source_changes *changes = ARENA_ARRAY(past->sweep->arena, struct source_changes, past->runs.len);
    struct error error;
    bool whole = true;
    for (size_t i = 1; i < past->runs.len; i++)
        whole &= history_compare_sources(&past->history, &runs[i - 1], &runs[i], &changes[i], &error);
    if (!whole)
        console_warn(past->sweep->console, "cannot tell what changed before some runs: %s", error.message);
    return changes;
}

static bool check_no_operands(const struct sweep *sweep, struct error *error)
{
    if (!sweep->operands.len)
        return true;
    error_set(error, "'history' takes only a recipe, not '%s'", sweep->operands.items[0]);
    error_hint(error, "'%s A B' compares two runs", sweep_advice(sweep, "diff"));
    return false;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    if (!sweep_load(&sweep, arena, console, arguments, &error) || !check_no_operands(&sweep, &error))
        return console_fail(console, &error);
    struct past *past = past_open(&sweep, &error);
    if (!past)
        return console_fail(console, &error);
    const struct source_changes *changes = find_changes(past);
    if (arguments_has(arguments, OPTION_JSON))
        past_print_json(past, history_runs_json(arena, &past->runs, changes));
    else if (past->runs.len)
        history_print_runs(&console->pending, &past->runs, changes, console->verbose, sweep_style(console));
    else
        console_note(console, "%s has no history yet", sweep.recipe->shown_path);
    return EXIT_OK;
}

const struct subcommand cmd_history = {
    .name = "history",
    .usage = "[RECIPE]",
    .summary = "list the runs so far",
    .details = "Lists each run that changed a result or had a --label: when and where it ran, its commit and settings, "
               "and the inputs that had changed since the run before.",
    .options = OPTION_BIT(JSON),
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
