/* Reads a table from a file as tools and people really write them: CSV, TSV, JSON or JSON lines. A file that is broken
 * or ambiguous gives an error that names the file, the line and the cause, and never a wrong number. */
#pragma once

#include "base/error.h"
#include "table/table.h"

/* All may be NULL. */
struct table_options {
    const char *separator, *decimal;
    const char *header; /* a pattern for the header line */
    const char *json;   /* the way to a list of mappings inside a document: see table/json_path.h */
    const char *shown;  /* what messages call the file */
    /* Only columns that this accepts are kept in memory; the others hold nulls. */
    bool (*wanted)(void *context, const char *column);
    void *context;
};

bool table_read(struct arena *arena, const char *path, const struct table_options *options, struct table *table,
                struct error *error);
