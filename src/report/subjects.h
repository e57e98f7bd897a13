/* The names that only reports have: `run`, earlier reports and tables, and a target's T.dir, T.log, T.rows and T.VALUE
 * over all of its jobs. */
#pragma once

#include "report/evaluation.h"

bool subject_is_named(const struct task *task, const struct name_use *use);
/* Finds what can be found wrong before the run. */
bool subject_check(const struct task *task, const struct name_use *use);
/* With use->field applied. It lives in the task's arena. */
bool subject_value(const struct task *task, const struct name_use *use, struct value *out);
