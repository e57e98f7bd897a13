/* The end of a job's output, for reports that are read away from the output folder. */
#pragma once

#include "plan/outcome.h"

/* Printable lines; none for a job without a result. */
const char *job_tail(const struct plan *plan, uint32_t job, size_t lines, struct arena *arena);
