/* What the page tells of each job: RawJobs in src/report/html/unpack.js. */
#pragma once

#include "report/evaluation.h"

/* Appends `"jobs":{...},`. It reads the records that the last page lacked, and the logs of the jobs that failed. */
bool html_put_jobs(struct buf *out, const struct evaluation *evaluation, struct error *error);
