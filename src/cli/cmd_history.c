#include "cli/history_reader.h"
#include "history/show.h"

/* A run whose sources are damaged is still listed. */
static const struct source_changes *find_changes(struct history_reader *reader)
{
    const struct history_run *runs = reader->runs.items;
    struct source_changes *changes = ARENA_ARRAY(reader->sweep->arena, struct source_changes, reader->runs.len);
    struct error error;
    bool whole = true;
    for (size_t i = 1; i < reader->runs.len; i++)
        whole &= history_compare_sources(&reader->history, &runs[i - 1], &runs[i], &changes[i], &error);
    if (!whole)
        console_warn(reader->sweep->console, "cannot tell what changed before some runs: %s", error.message);
    return changes;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    if (!sweep_load(&sweep, arena, console, arguments, &error))
        return console_fail(console, &error);
    if (sweep.operands.len) {
        error_set(&error, "'history' takes only a recipe, not '%s'", sweep.operands.items[0]);
        error_hint(&error, "'%s A B' compares two runs", sweep_advice(&sweep, "diff"));
        return console_fail(console, &error);
    }
    struct history_reader *reader = history_reader_open(&sweep, &error);
    if (!reader)
        return console_fail(console, &error);
    const struct source_changes *changes = find_changes(reader);
    if (arguments_has(arguments, OPTION_JSON))
        console_print_json(console, history_runs_json(arena, &reader->runs, changes));
    else if (reader->runs.len)
        history_print_runs(&console->pending, &reader->runs, changes, console->verbose, console_style(console));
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
