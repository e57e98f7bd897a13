/* xbench's commands. Each has a file, cmd_NAME.c, that ends with its descriptor. */
#pragma once

#include "cli/arguments.h"
#include "console/console.h"

/* What a command's plain words are, after the recipe. One that takes commands takes no recipe. */
enum operands { OPERANDS_TARGETS, OPERANDS_OTHER, OPERANDS_COMMANDS };

struct subcommand {
    const char *name;
    const char *usage;   /* what follows the name */
    const char *summary; /* one short line */
    const char *details; /* lines for its own --help */
    option_set options;  /* besides OPTIONS_COMMON */
    enum operands operands;
    /* Returns the exit status. What it leaves in the arena, such as a lock, lasts until the caller releases that. */
    int (*perform)(struct arena *arena, struct console *console, const struct arguments *arguments);
};

extern const struct subcommand cmd_run, cmd_time, cmd_status, cmd_log, cmd_query, cmd_report, cmd_history, cmd_diff,
    cmd_accept, cmd_graph, cmd_check, cmd_clean, cmd_init, cmd_schema;

/* In the order in which --help lists them, ending with NULL. */
extern const struct subcommand *const subcommands[];
/* NULL if there is none. */
const struct subcommand *subcommand_find(const char *name);
/* The name that `wrong` is most likely a slip for, or NULL. */
const char *subcommand_nearest(const char *wrong);

static inline bool subcommand_takes(const struct subcommand *subcommand, enum option_id id)
{
    return option_set_has(subcommand->options | OPTIONS_COMMON, id);
}
