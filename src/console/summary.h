/* What a run says when it is over. */
#pragma once

#include "console/console.h"
#include "run/run.h"

/* Tells what went wrong, by cause, and ends with the line of counts. Returns whether every selected job passed, or
 * failed as expected. `recipe` is as for console_advice. */
bool summary_tell(struct console *console, const struct plan *plan, const char *recipe,
                  const struct run_summary *summary, double seconds);
