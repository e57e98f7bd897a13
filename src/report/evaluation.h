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
    struct sheet rivals;         /* the rows that `best` chose from */
    struct contests contests;    /* of each of its groups, in `rivals` */
    bool uses_commands, is_volatile;
};

struct kept_table {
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
    VEC(struct kept_table) tables;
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

static inline bool task_is_trial(const struct task *task)
{
    return !task->evaluation->plan;
}

/* The names of the tables that a task can see: cells, jobs, the targets and the reports before it. */
struct strings task_table_names(const struct task *task);
/* The number of the report before the task's that this name stands for, or NO_ID. */
uint32_t task_find_report(const struct task *task, const char *name);
/* One of those tables, or NULL on failure. */
const struct sheet *task_table(const struct task *task, struct mention name, bool with_commands);
/* One of those reports, or NULL on failure. */
const struct made *task_report(const struct task *task, uint32_t number, struct position at);
