/* A run for a pull request: the verdict, the shown reports, and the failures, folded. */
#pragma once

#include "report/evaluation.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MARKDOWN_MOST_BYTES = 65000 };

/* `failures` has a line for each check that failed and each report that could not be made. */
void markdown_write(struct buf *out, struct evaluation *evaluation, const char *failures);
