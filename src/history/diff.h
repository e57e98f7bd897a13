/* How the results of two runs differ. */
#pragma once

#include "history/sources.h"
#include "history/tables.h"

enum change_verdict {
    VERDICT_NONE, /* for `seconds`, which differs whenever a job ran again */
    VERDICT_CHANGED,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_UNCLEAR, /* the repetitions do not tell the two apart, or are too few to */
};

/* One value, or the status, of a cell that both runs have. */
struct history_change {
    const char *cell, *column;
    const struct history_column *about; /* in the later run, if that has the column */
    struct value before, after;
    struct samples samples_before, samples_after;
    double ratio; /* after / before, or NaN */
    enum change_verdict verdict;
    const char *reason; /* of a new status, or NULL */
};

struct history_diff {
    const struct history_run *before, *after;
    struct source_changes sources;
    VEC(struct history_change) changes;
    struct strings added, removed; /* cells */
    /* Cells that are not compared, since that run had no result for them. One may be in both lists. */
    struct strings pending_before, pending_after;
    double within;    /* a number that moved by less than so many percent counts as unchanged */
    size_t unchanged; /* cells */
};

/* With `with_seconds`, or if the recipe extracts no values, `seconds` is compared too. The diff lives in the history's
 * arena. */
bool history_diff(struct history *history, const struct history_run *before, const struct history_run *after,
                  bool with_seconds, double within, struct history_diff *diff, struct error *error);
