/* A report as JUnit XML, for the pages of CI services: a test case for each row. */
#pragma once

#include "report/evaluation.h"

void junit_write(struct buf *out, const struct evaluation *evaluation, const struct report *report,
                 const struct made *made);
