/* Reads a table from a file as tools and people really write them: CSV, TSV, JSON or JSON lines. A file that is broken
 * or ambiguous gives an error that names the file, the line and the cause, and never a wrong number. */
#pragma once

#include "base/error.h"
#include "table/table.h"

/* All may be NULL. */
struct table_options {
    const char *separator;     /* one ASCII character, or "tab"; a space stands for any run of blanks */
    const char *decimal;       /* "." or ","; or "plain", which takes only numbers as programs print them */
    const char *header;        /* a pattern for the header line */
    bool no_header;            /* the columns are column_1 and so on */
    const char *totals;        /* "skip" or "keep": what becomes of rows labelled Total, which are otherwise refused */
    const char *json;          /* the way to a list of mappings inside a document: see format/json_path.h */
    const char *shown;         /* what messages call the file */
    struct strings *units_row; /* gets, for each column of separated text, what a row of units says, or "" */
};

bool table_read(struct arena *arena, const char *path, const struct table_options *options, struct table *table,
                struct error *error);

/* table_read in two steps, for a caller that must see the columns before it can choose among them. The file stays open
 * until its rows are taken or the arena is released. Returns NULL on failure. */
struct table_file *table_open(struct arena *arena, const char *path, const struct table_options *options,
                              struct error *error);
const struct strings *table_file_columns(const struct table_file *file);
/* Call this once. `keep` has a flag for each column, and the table gets only those that are set. */
bool table_file_take(struct table_file *file, const bool *keep, struct table *table, struct error *error);
