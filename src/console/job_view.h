/* One job, for people: its command, its status and the end of its log. All that is appended is printable. */
#pragma once

#include "console/console.h"
#include "expand/expand.h"
#include "plan/outcome.h"

/* The absolute path of a file in the job's folder. */
const char *job_view_path(const struct plan *plan, uint32_t job, const char *name, struct arena *arena);

/* Where a job's output goes: absolute paths. */
struct job_logs {
    const char *log;
    const char *out, *err; /* NULL unless the stream is redirected */
};
struct job_logs job_view_logs(const struct plan *plan, uint32_t job, struct arena *arena);

/* Appends a line for a shell that is in the current folder, without its line end. */
void job_view_add_command(struct buf *out, const struct command *command, const char *dir, struct arena *arena);
/* Appends a line with the words that the job in the folder was started with, if there is one. */
void job_view_add_started_command(struct buf *out, const struct plan *plan, uint32_t job, struct arena *arena);
/* Appends "NAME: STATUS in TIME: REASON", without a line end. */
void job_view_add_status(struct buf *out, const struct channel *channel, const struct plan *plan, uint32_t job,
                         struct arena *arena);
/* Appends the last lines of the job's output, and where the rest is. */
void job_view_add_tail(struct buf *out, const struct channel *channel, const struct plan *plan, uint32_t job,
                       struct arena *arena);
