/* `xbench run`, for commands that do more than one run. */
#pragma once

#include "cli/sweep.h"

/* One whole run, from loading the recipe to the line of counts. Returns the exit status. It fills *sweep as far as it
 * gets, and leaves the rest NULL. The output folder stays locked until the arena is released. */
int cmd_run_once(struct sweep *sweep, struct arena *arena, struct console *console, const struct arguments *arguments);
