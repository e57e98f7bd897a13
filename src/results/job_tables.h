/* The tables with a row for each job, or for each row that a job gave. For this folder only. */
#pragma once

#include "results/results.h"

/* The sheet starts empty. */
bool job_table_of_all(const struct results *results, bool with_commands, bool with_values, struct arena *arena,
                      struct sheet *sheet, struct error *error);
bool job_table_of_target(const struct results *results, uint32_t target, struct arena *arena, struct sheet *sheet,
                         struct error *error);
