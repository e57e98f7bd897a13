/* `xbench -n`. */
#pragma once

#include "cli/sweep.h"

/* After sweep_build: prints the commands that a run would start, and changes nothing. */
bool dry_run_print(struct sweep *sweep, struct error *error);
/* After a survey: warns of the selected jobs that cannot start, by cause. */
void dry_run_warn_blocked(const struct sweep *sweep);
