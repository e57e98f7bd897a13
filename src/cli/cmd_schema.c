#include "cli/schema.h"
#include "cli/subcommand.h"

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct error error;
    if (arguments->recipe || arguments->words.len) {
        error_set(&error, "'schema' takes no arguments");
        error_hint(&error, "it is the same for every recipe; 'xbench check RECIPE' looks for mistakes in one");
        return console_fail(console, &error);
    }
    return schema_write(arena, &console->pending, &error) ? EXIT_OK : console_fail(console, &error);
}

const struct subcommand cmd_schema = {
    .name = "schema",
    .usage = "",
    .summary = "print a JSON Schema of recipes, for editors",
    .details = "Prints a JSON Schema with which an editor can complete a recipe's keys, describe them, and mark "
               "unknown ones.",
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
