/* What a run says when it is over. */
#pragma once

#include "cli/sweep.h"
#include "run/run.h"

/* Tells what went wrong, by cause, and ends with the line of counts. Returns whether every selected job passed, or
 * failed as expected. */
bool summary_tell(const struct sweep *sweep, const struct run_summary *summary, double seconds);
