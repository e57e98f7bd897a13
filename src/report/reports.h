/* A recipe's reports: checked once, then made from the results as often as wanted. */
#pragma once

#include "results/results.h"

struct reports;

/* Gives the table `history`, which is kept in a folder above this one: the newest runs that have at most `most_rows`
 * rows in all. It has the columns of `today`, and any that only those runs had. With no rows wanted, it reads nothing.
 */
typedef bool history_source(const struct recipe *recipe, const struct sheet *today, size_t most_rows,
                            struct arena *arena, struct sheet *sheet, struct error *error);

/* Checks the recipe's `reports`, or sets up the default ones. Finds before any job starts every mistake that can be
 * found then. Returns NULL on failure. */
const struct reports *reports_compile(struct arena *arena, const struct graph *graph, history_source *history,
                                      struct error *error);
/* A printable line for each report that can be made, but may mislead. */
const struct strings *reports_warnings(const struct reports *reports);
/* The files that hold tables, absolute. A `value` may be a header or a configuration, which a build needs. */
struct strings reports_table_files(const struct reports *reports, struct arena *arena);

struct terminal_style {
    bool color;
    size_t width; /* in columns; 0 for no limit */
};

struct evaluation;

/* For whoever needs the reports too, so that none is made twice. */
struct report_hook {
    void (*call)(void *context, struct evaluation *evaluation); /* or NULL */
    void *context;
};

/* The page with all the reports, cells and jobs, in the output folder. */
#define REPORT_PAGE "report.html"

/* The name of a memo of the index that changes whenever a run is added to the history, which the page plots. */
#define REPORT_HISTORY_MEMO "history-run"

enum page_wish {
    PAGE_LEAVE,
    PAGE_REFRESH, /* if it is out of date, and xbench has written it before or the recipe names it */
    PAGE_WRITE,
};

struct report_request {
    const struct plan *plan;
    const struct results *results;
    bool write_files;
    enum page_wish page; /* needs a writable store, but not write_files */
    struct buf *shown;   /* gets the reports that say `show`; NULL to skip those */
    struct terminal_style style;
    bool as_markdown; /* `shown` gets the verdict and the failures too, for a pull request; needs `failures` */
    /* Gets a line for each check that failed and each report that could not be made. NULL for the reports made while
     * results still come in, which pass over both. */
    struct buf *failures;
    struct buf
        *warnings; /* with `failures`: a line for what a check passed over, and the remarks of a report not shown */
    struct report_hook afterwards; /* called once all is written, but for the reports that show the history */
};

/* Fails only if a file cannot be written or a record cannot be read. */
bool reports_make(const struct reports *reports, const struct report_request *request, struct error *error);

/* Asks the tables and the reports a question. */
bool reports_query(const struct reports *reports, const struct plan *plan, const struct results *results,
                   const char *sql, struct arena *arena, struct table *answer, struct error *error);

/* Appends a table for a terminal, aligned and printable. */
void report_print_table(struct buf *out, const struct table *table, struct terminal_style style);
