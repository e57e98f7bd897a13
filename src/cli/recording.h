/* Puts a run in the history. Whatever goes wrong with that is a warning, and costs the run nothing. */
#pragma once

#include "cli/sweep.h"
#include "run/run.h"

/* Call it before the first job starts, since the recipe may be edited while they run. The run is recorded when
 * sweep_report has made its reports; the store must be saved after that. */
void recording_start(struct sweep *sweep, const struct run_summary *summary);
