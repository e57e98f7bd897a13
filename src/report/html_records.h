/* What the page tells from the jobs' records. It is kept in a file of the output folder, so that the next page reads
 * only the records that are new. That file is only a shortcut: whatever it lacks is read from the records. */
#pragma once

#include "plan/outcome.h"

/* As RawJobs in src/report/html/unpack.js describes them. Each may be NULL. */
struct html_record {
    const char *command, *settings, *host, *cpu, *commit;
};

struct html_records *html_records_open(const struct plan *plan, struct arena *arena);
/* For a job that has a result. The texts last until `arena` is reset or the records are closed. */
bool html_records_get(struct html_records *records, uint32_t job, const char *name, struct arena *arena,
                      struct html_record *record, struct error *error);
/* Keeps what was asked for, if any of it was new. */
void html_records_close(struct html_records *records);
