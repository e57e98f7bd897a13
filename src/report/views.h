/* All of a recipe's reports, made, for those who present or keep them in a way of their own.
 *
 * A sheet's columns carry their unit and `better`; results_samples gives the repetitions behind a value, and
 * ranking_standing says whether a value may be ranked; podium.h finds the best ones. results_sheet gives `cells` and
 * `jobs` in the same form. */
#pragma once

#include "report/report.h"

struct report_view {
    const struct report *report; /* its name, description, kind, `show`, and `plot` (if plot.x.text is set) */
    const char *error;           /* why it could not be made; then nothing below is set */
    const struct sheet *sheet;   /* without columns for a value that is no table */
    struct table table;          /* as it is written to a file: a pivot has the status of what did not pass */
    struct value value;          /* of a REPORT_VALUE */
    struct strings failures;     /* of its checks */
};

struct report_views {
    VEC_FIELDS(struct report_view);
};

/* In the recipe's order. Fails only if a record cannot be read. */
bool reports_view(const struct reports *reports, const struct plan *plan, const struct results *results,
                  struct arena *arena, struct report_views *views, struct error *error);
