/* The simple steps of a report. Each replaces the sheet, and does nothing if the report lacks its key. */
#pragma once

#include "report/evaluation.h"

bool step_where(const struct task *task, struct sheet *sheet);
bool step_best(const struct task *task, struct sheet *sheet);
bool step_sort(const struct task *task, struct sheet *sheet);
bool step_columns(const struct task *task, struct sheet *sheet);
bool step_format(const struct task *task, struct sheet *sheet);
/* Only checks the columns that the plot names. */
bool step_plot(const struct task *task, struct sheet *sheet);
