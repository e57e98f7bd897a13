/* Makes reports, and the tables that they need, from the results as they are now: each at most once, and only when it
 * is asked for. */
#pragma once

#include "report/best.h"
#include "report/report.h"

struct made {
    bool done;
    const struct error *error; /* why it could not be made, or NULL */
    struct sheet sheet;
    struct value value;          /* of a REPORT_VALUE */
    struct strings failures;     /* a printable line for each check that failed, up to a limit */
    const char *const *verdicts; /* for each row, why its first check failed, or NULL; NULL without checks */
    struct sheet candidates;     /* the rows that `best` or `pareto` chose from */
    struct ids front;            /* those of them that `pareto` chose */
    struct contests contests;    /* of each of its groups, in `candidates` */
    struct strings remarks;      /* for people, below its table */
    struct strings warnings;     /* printable lines */
    const char *lack;            /* what data was missing on the way to its rows, or NULL */
    bool uses_commands, uses_history, is_volatile;
    bool is_stale; /* a table or value that it was made from has a stale result */
};

struct cached_table {
    const char *name;
    bool with_commands;
    const struct sheet *sheet;
};

struct evaluation {
    const struct reports *reports;
    const struct plan *plan; /* NULL for the trial that reports_compile makes, in which no table has rows */
    const struct results *results;
    struct arena *arena;
    struct made *made;
    VEC(struct cached_table) tables;
    struct map *job_names;      /* numbered as the jobs; NULL until it is needed */
    const struct error *broken; /* set once a record could not be read */
};

/* The making of one report. A query has no report, and comes after them all. */
struct task {
    struct evaluation *evaluation;
    size_t number;
    const struct report *report;
    struct made *made;
    struct arena *arena;
    struct error *error;
};

void evaluation_start(struct evaluation *evaluation, const struct reports *reports, const struct plan *plan,
                      const struct results *results, struct arena *arena);
const struct made *evaluation_report(struct evaluation *evaluation, size_t number);

/* The table `history`, cut to the newest runs that have at most this many rows. */
bool evaluation_history(const struct evaluation *evaluation, size_t most_rows, struct arena *arena, struct sheet *sheet,
                        struct error *error);

/* For an absolute path in a job's folder, where the job's result has that file: an earlier result that is fresh again
 * may not be back in its place, and the files of a job without a result count as absent. Any other path is returned. */
const char *evaluation_locate(struct evaluation *evaluation, const char *path, struct arena *arena);

static inline bool task_is_trial(const struct task *task)
{
    return !task->evaluation->plan;
}

/* The names of the tables that a task can see: cells, jobs, the targets, the reports before it, and history. */
struct strings task_table_names(const struct task *task);
/* Whether the name is that of the table of all runs, which gives way to a target or report that SQL would take for it.
 */
bool task_names_history(const struct task *task, const char *name);
/* The number of the report before the task's that this name stands for, or NO_ID. */
uint32_t task_find_report(const struct task *task, const char *name);
/* One of those tables, or NULL on failure. */
const struct sheet *task_table(const struct task *task, struct mention name, bool with_commands);
/* One of those reports, or NULL on failure. */
const struct made *task_report(const struct task *task, uint32_t number, struct position at);
/* Sets the error for a name that is none of `names`. Returns false. */
bool task_refuse_name(const struct task *task, const char *what, struct mention name, struct strings names);
void task_warn(const struct task *task, struct error *warning);
