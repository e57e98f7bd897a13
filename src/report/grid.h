/* Lines up printable text in columns, within a terminal's width. */
#pragma once

#include "report/reports.h"

enum ink { INK_PLAIN, INK_BOLD, INK_DIM, INK_GOOD, INK_BAD, INK_WARN };

/* Both parts are printable, and may be NULL. */
struct grid_entry {
    const char *text;
    const char *note; /* follows the text, lined up with the other notes of its column */
    enum ink ink;
};

struct grid_row {
    const struct grid_entry *entries;
    const char *remark; /* a line that takes the place of the entries */
};

/* The first row is the header. */
struct grid {
    size_t column_count;
    bool *is_numeric; /* such a column is aligned right, and is never cut */
    VEC(struct grid_row) rows;
};

void grid_print(struct buf *out, const struct grid *grid, struct terminal_style style);
/* Appends printable text in an ink. */
void grid_add_inked(struct buf *out, const char *text, size_t len, enum ink ink, struct terminal_style style);
