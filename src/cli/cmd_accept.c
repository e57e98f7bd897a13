#include "cli/sweep.h"
#include "run/run.h"

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    struct acceptance acceptance = {0};
    if (!sweep_prepare(&sweep, arena, console, arguments, &error))
        return console_fail(console, &error);
    if (store_exists(sweep.recipe->output) &&
        !(sweep_open(&sweep, arena, STORE_CHANGE, &error) && sweep_plan(&sweep, &error) &&
          run_accept(sweep.plan, &acceptance, &error) &&
          (!(acceptance.accepted || acceptance.restored) || sweep_refresh(&sweep, &error))))
        return console_fail(console, &error);
    console_note(console, "accepted %zu stale result%s as current", acceptance.accepted, plural(acceptance.accepted));
    if (!acceptance.refused)
        return EXIT_OK;
    console_warn(console,
                 "cannot accept %zu result%s: only changed content and stamps are forgiven; '%s' says what changed, "
                 "and '%s --stale' shows stale results",
                 acceptance.refused, plural(acceptance.refused), sweep_advice(&sweep, "status"),
                 sweep_advice(&sweep, "report"));
    return EXIT_FAILED;
}

const struct subcommand cmd_accept = {
    .name = "accept",
    .usage = "[RECIPE] [TARGET...] [NAME=VALUE...]",
    .summary = "take stale results as current, without running them",
    .details = "For an edit that you know cannot change a result: takes the stale results as current, and notes that "
               "in their records. A job whose command has changed stays stale, and the exit status is then 1.",
    .options = OPTIONS_SETTINGS | OPTION_BIT(WHERE),
    .perform = perform,
};
