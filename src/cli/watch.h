/* `xbench --watch`. */
#pragma once

#include "cli/subcommand.h"

/* Runs again and again until a signal comes, or watching fails. Returns the exit status. */
int watch_runs(struct console *console, const struct arguments *arguments);
