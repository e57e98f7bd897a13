/* --help, made from the tables of commands and options, and from the recipe. */
#pragma once

#include "cli/subcommand.h"

/* Describes the recipe or command that was named, or else xbench. Returns the exit status. */
int help_show(struct arena *arena, struct console *console, const struct arguments *arguments);
