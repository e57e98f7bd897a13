/* What names mean in a report: a column of the row at hand; else a parameter, a `let`, a case's field or a built-in
 * name of the recipe; else `run`, an earlier report, or a table. */
#pragma once

#include "report/evaluation.h"

struct bindings;

/* `sheet` is NULL where there is no row. If it is open, a name that means nothing else is added to it as a column.
 * Errors go to the task. */
struct bindings *bindings_new(const struct task *task, struct sheet *sheet);

/* Finds what each name of the expression means. It must come before bindings_evaluate. */
bool bindings_bind(struct bindings *bindings, const struct expr *expr);
bool bindings_evaluate(struct bindings *bindings, const struct expr *expr, size_t row, struct arena *arena,
                       struct value *out);

/* The value of one name where there is no row; null in a trial. */
bool bindings_value(const struct task *task, struct mention name, struct value *out);

/* Finds a column. A name of the recipe that is none is computed for each row, and added to the sheet as one. */
bool bindings_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column);
/* Appends the column of each name. */
bool bindings_columns(const struct task *task, struct sheet *sheet, const struct mentions *all, struct ids *columns);
/* Finds a column that the sheet has already, or would have if it had rows. */
bool bindings_own_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column);
