/* What names mean in a report: a column of the row at hand; else a parameter, a `let`, a case's field or a built-in
 * name of the recipe; else `run`, an earlier report, or a table. */
#pragma once

#include "report/evaluation.h"

struct names;

/* `sheet` is NULL where there is no row. If it is open, a name that means nothing else is added to it as a column.
 * Errors go to the task. */
struct names *names_new(const struct task *task, struct sheet *sheet);

/* Finds what each name of the expression means. It must come before names_evaluate. */
bool names_bind(struct names *names, const struct expr *expr);
bool names_evaluate(struct names *names, const struct expr *expr, size_t row, struct arena *arena, struct value *out);

/* The value of one name where there is no row; null in a trial. */
bool names_value(const struct task *task, struct mention name, struct value *out);

/* Finds a column. A name of the recipe that is none is computed for each row, and added to the sheet as one. */
bool names_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column);
/* Appends the column of each name. */
bool names_columns(const struct task *task, struct sheet *sheet, const struct mentions *all, struct ids *columns);
/* Finds a column that the sheet has already, or would have if it had rows. */
bool names_own_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column);
