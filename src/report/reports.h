/* A recipe's reports: checked once, then made from the results as often as wanted. */
#pragma once

#include "results/results.h"

struct reports;

/* Checks the recipe's `reports`, or sets up the default ones. Finds before any job starts every mistake that can be
 * found then. Returns NULL on failure. */
const struct reports *reports_compile(struct arena *arena, const struct graph *graph, struct error *error);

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
    /* Gets a line for each check that failed and each report that could not be made. NULL for the reports made while
     * results still come in, which pass over both. */
    struct buf *failures;
    struct report_hook afterwards; /* called once all is written */
};

/* Fails only if a file cannot be written or a record cannot be read. */
bool reports_make(const struct reports *reports, const struct report_request *request, struct error *error);

/* Asks the tables and the reports a question. */
bool reports_query(const struct reports *reports, const struct plan *plan, const struct results *results,
                   const char *sql, struct arena *arena, struct table *answer, struct error *error);

/* Appends a table for a terminal, aligned and printable. */
void report_print_table(struct buf *out, const struct table *table, struct terminal_style style);
