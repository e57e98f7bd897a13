/* Reports that can be made, but would mislead. These are looked for in the trial, before any job starts. */
#pragma once

#include "report/evaluation.h"

/* Refuses a status or a verdict that does not exist, such as 'passed', which would silently keep no row or make a check
 * that cannot fail. Only warns of a value that an axis lacks, since another run may give the axis that value. */
bool pitfalls_check_condition(const struct task *task, const struct sheet *sheet, const struct expr *condition);
/* Warns of a choice among single repetitions, and of a verdict on samples that were not taken in pairs. `sheet` is what
 * `where` left. */
void pitfalls_check_samples(const struct task *task, const struct sheet *sheet);
