/* SQL over the tables and the reports that a task can see. */
#pragma once

#include "report/evaluation.h"

/* A column that is named like one of a table that the query read is taken to mean the same. */
bool ask_sql(const struct task *task, struct mention sql, struct sheet *answer);
