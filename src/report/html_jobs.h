/* What the page tells of each job: RawJobs in src/report/html/unpack.js. */
#pragma once

#include "results/results.h"

/* Appends `"jobs":{...},`. It reads the record of each job that has a result, and the logs of those that failed. */
bool html_put_jobs(struct buf *out, const struct plan *plan, const struct results *results, struct error *error);
