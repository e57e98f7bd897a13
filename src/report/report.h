/* One report of a recipe, as its keys describe it. */
#pragma once

#include "format/write_table.h"
#include "report/reports.h"

/* The keys of a report, and of its parts. */
extern const struct key_doc report_keys[], report_best_keys[], report_pareto_keys[], report_pivot_keys[],
    report_compare_keys[], report_plot_keys[];

/* A report with a `plot` is REPORT_PLOT unless it is also a pivot or a comparison. */
enum report_kind { REPORT_TABLE, REPORT_PIVOT, REPORT_COMPARE, REPORT_PLOT, REPORT_VALUE };

/* The name of a column or a table as the recipe wrote it. `text` is NULL where the key was not given. */
struct mention {
    const char *text;
    struct position at;
};

struct mentions {
    VEC_FIELDS(struct mention);
};

struct report_goal {
    struct mention column;
    bool is_max;
};

/* Of `best`, which has one goal, or of `pareto`. Without goals the report lacks that key. */
struct report_choice {
    VEC(struct report_goal) goals;
    struct mentions by;
    int64_t top;
};

struct report_pivot {
    struct mention value;
    struct mentions rows, columns;
};

struct report_compare {
    struct mention value, across, pair;
    struct mentions by;
    const struct node *baseline; /* or NULL */
    enum better better;
};

/* It names columns of the finished report. */
struct report_plot {
    struct mention x, series, facet;
    struct mentions y;
};

struct report_sort {
    struct mention column;
    bool descending;
};

struct report_column {
    struct mention name, source;
};

struct report_format {
    struct mention column;
    const char *spec;
};

/* FILE_PAGE is REPORT_PAGE itself, which a report names to have every run write it. */
enum report_file_kind { FILE_TABLE, FILE_TEXT, FILE_JUNIT, FILE_HTML, FILE_PAGE };

struct report_file {
    const char *path;     /* relative to the output folder if it is inside it, else absolute */
    const char *absolute; /* and without ".." */
    struct position at;
    enum report_file_kind kind;
    enum table_format format; /* of a FILE_TABLE */
};

struct report {
    const char *name, *description;
    struct position at;
    enum report_kind kind;
    bool is_default; /* the one of a recipe without `reports` */
    bool is_found;   /* the one that a search adds */

    struct mention from, sql;
    const struct expr *value, *where;
    bool may_be_text; /* its value is not written as a list or mapping */
    struct report_choice best, pareto;
    struct report_pivot pivot;
    struct report_compare compare;
    VEC(struct report_sort) sort;
    int64_t limit;
    VEC(struct check) checks;
    VEC(struct report_column) columns;
    VEC(struct report_format) formats;
    struct report_plot plot;
    bool show, raw, sparse;
    VEC(struct report_file) files;

    /* Found by making it once from tables without rows. */
    bool uses_commands, uses_history;
    bool is_volatile; /* it depends on more than the recipe and the results: on a file, a variable, or `run` */
};

struct reports {
    const struct graph *graph;
    history_source *history;
    VEC_FIELDS(struct report);
    struct strings warnings; /* of the trial */
    struct hash digest;      /* of what they depend on that a plan's digest leaves out */
};

/* Reads and checks a report's keys, whose templates must already have their values. `report` has its name and place. */
bool report_parse(struct arena *arena, const struct recipe *recipe, const struct node *node, struct report *report,
                  struct error *error);
