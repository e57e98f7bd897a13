/* The `pivot` step. The columns of a pivot's body have an origin each; where that did not pass, the entry is null. */
#pragma once

#include "report/evaluation.h"

bool pivot_apply(const struct task *task, struct sheet *sheet);

/* The sheet's table as it is shown and written: in the body of a pivot, what did not pass has its status. */
struct table pivot_with_statuses(struct arena *arena, const struct sheet *sheet);
