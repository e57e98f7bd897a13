/* A report's `check`. One that does not hold is noted in the task's `made`; these fail only if a check cannot be
 * evaluated. */
#pragma once

#include "report/evaluation.h"

bool check_rows(const struct task *task, struct sheet *sheet);
bool check_value(const struct task *task);

/* Notes a failure of the report's checks as a whole. */
void check_fail(const struct task *task, const char *why);

/* Names a row for people: by its job or cell, or else by the columns that are no measurements. */
const char *check_row_name(struct arena *arena, const struct graph *graph, const struct sheet *sheet, size_t row);
