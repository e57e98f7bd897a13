/* A status or a verdict is one of a few words. A condition that compares it with any other, such as 'passed', would
 * silently keep no row, or make a check that cannot fail. */
#pragma once

#include "report/evaluation.h"

bool vocabulary_check(const struct task *task, const struct sheet *sheet, const struct expr *condition);
