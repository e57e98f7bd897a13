/* A report's `check`. One that does not hold is noted in the task's `made`; these fail only if a check cannot be
 * evaluated. */
#pragma once

#include "report/evaluation.h"

bool check_rows(const struct task *task, struct sheet *sheet);
bool check_value(const struct task *task);

/* Before a ranking or comparison. A word such as `OOM` only stands for no result, but passing over `9 ms` or `1,234`
 * would give a wrong winner, so text with a digit is an error. */
bool check_rankable(const struct task *task, const struct sheet *sheet, uint32_t column, struct mention name);

/* Whether no job is pending or has failed unexpectedly, so that what is missing now will stay so. */
bool check_all_done(const struct task *task);
/* For a row in which the condition met a null: false if the row did not pass, or its job gives no such value. */
bool check_misses_value(const struct task *task, const struct sheet *sheet, const struct expr *condition, size_t row,
                        struct arena *scratch);
/* Notes a failure of the report's checks as a whole. */
void check_fail(const struct task *task, const char *why);

/* Names a row for people: by its job or cell, or else by the columns that are no measurements. */
const char *check_row_name(struct arena *arena, const struct graph *graph, const struct sheet *sheet, size_t row);
/* Whether the report's checks fail for this row of a comparison whatever they are, since it has too few pairs. */
bool check_lacks_verdict(const struct task *task, const struct sheet *sheet, size_t row);
