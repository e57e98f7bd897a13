/* The steps of a report, in their order. Each replaces the sheet; those of steps.c do nothing if the report lacks
 * their key. */
#pragma once

#include "report/evaluation.h"

/* SQL over the tables and reports that the task can see. A column that is named like one of a table that the query read
 * is taken to mean the same. */
bool query_sql(const struct task *task, struct mention sql, struct sheet *answer);
bool step_where(const struct task *task, struct sheet *sheet);
/* The columns of a pivot's body have an origin each; where that did not pass, the entry is null. */
bool pivot_apply(const struct task *task, struct sheet *sheet);
/* Each sample is divided by the baseline's sample of the same pair, and the ratios are summed up. */
bool compare_apply(const struct task *task, struct sheet *sheet);
bool step_sort(const struct task *task, struct sheet *sheet);
bool step_columns(const struct task *task, struct sheet *sheet);
bool step_format(const struct task *task, struct sheet *sheet);
/* Only checks the columns that the plot names. */
bool step_plot(const struct task *task, struct sheet *sheet);

/* The sheet's table as it is shown and written: in the body of a pivot, what did not pass has its status. */
struct table pivot_with_statuses(struct arena *arena, const struct sheet *sheet);
