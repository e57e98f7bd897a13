/* The steps that choose rows by their values, in each group: `best` and `pareto`. A row that failed or has not run is
 * never chosen. Each does nothing if the report lacks its key. */
#pragma once

#include "report/evaluation.h"

bool choose_best(const struct task *task, struct sheet *sheet);
bool choose_front(const struct task *task, struct sheet *sheet);
