/* When report.html is written. Once it is there it is kept up to date, or else removed, so that it never shows stale
 * results as current. */
#pragma once

#include "report/evaluation.h"

/* `digest` stands for the results and the recipe; zero if that is not known. If the page is absent or up to date,
 * PAGE_REFRESH reads no record. */
bool html_keep_up(struct evaluation *evaluation, enum page_wish wish, struct hash digest, struct error *error);
