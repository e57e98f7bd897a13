/* `xbench --watch`: runs, waits for a change in what the run depended on, and runs again. */
#pragma once

#include "console/console.h"
#include "plan/plan.h"

/* One whole run, which returns its exit status. It sets *plan if it got that far; the plan lives in the arena. */
typedef int watch_runner(void *context, struct arena *arena, struct plan **plan);

/* Goes on until a signal comes, or watching fails. Returns the exit status. */
int watch_loop(struct console *console, watch_runner *run, void *context);
