/* Reports for people at a terminal. Nothing that a recipe or a job wrote can steer it. */
#pragma once

#include "report/evaluation.h"

void terminal_print_report(struct buf *out, const struct evaluation *evaluation, const struct report *report,
                           const struct made *made, struct terminal_style style);
