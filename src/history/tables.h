/* A run's `cells` and shown reports, into the history and out of it. */
#pragma once

#include "history/file.h"
#include "report/evaluation.h"

/* These numbers are stored. */
enum history_role { HISTORY_OTHER, HISTORY_STATUS, HISTORY_REASON, HISTORY_SECONDS, HISTORY_VALUE };

struct history_column {
    enum history_role role;
    enum better better;
    const char *unit; /* or NULL */
};

struct history_cell {
    const char *name, *status;
    const char *reason;            /* or NULL */
    const struct samples *samples; /* for each column; NULL if nothing in the run was repeated */
};

struct history_cells {
    struct table table;
    const struct history_column *columns;
    VEC(struct history_cell) rows;
};

/* Gives a value that was kept in the unit `from` in the unit `to`; as it is, if either is NULL. False if the two are
 * not of one kind. */
bool history_convert(struct value kept, const char *from, const char *to, struct value *out);

/* These set the run's stream, and the first also its counts of cells. */
bool history_write_cells(struct history *history, const struct evaluation *evaluation, struct history_run *run,
                         struct error *error);
bool history_write_reports(struct history *history, struct evaluation *evaluation, struct history_run *run,
                           struct error *error);

/* What these give lives in the history's arena. */
bool history_read_cells(struct history *history, const struct history_run *run, struct history_cells *cells,
                        struct error *error);
/* Asks the run's `cells` and shown reports a question, with the run's parameters. */
bool history_query(struct history *history, const struct history_run *run, const char *sql, struct table *answer,
                   struct error *error);

/* A value with the root's path folded, or unfolded, so that a moved project has not changed. */
struct value history_fold(const struct history *history, struct arena *arena, struct value value);
struct value history_unfold(const struct history *history, struct value value);
