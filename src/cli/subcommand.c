#include "cli/subcommand.h"

#include "base/text.h"

const struct subcommand *const subcommands[] = {
    &cmd_run,    &cmd_time,  &cmd_status, &cmd_log,   &cmd_query, &cmd_report, &cmd_history, &cmd_diff,
    &cmd_accept, &cmd_graph, &cmd_check,  &cmd_clean, &cmd_init,  &cmd_schema, NULL,
};

const struct subcommand *subcommand_find(const char *name)
{
    const struct subcommand *const *each = subcommands;
    while (*each && !text_equal((*each)->name, name))
        each++;
    return *each;
}

const char *subcommand_nearest(const char *wrong)
{
    const char *names[COUNT_OF(subcommands)];
    size_t count = 0;
    for (; subcommands[count]; count++)
        names[count] = subcommands[count]->name;
    return text_nearest(wrong, names, count);
}
