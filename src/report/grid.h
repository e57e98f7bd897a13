/* Lines up printable text in columns, within a terminal's width. */
#pragma once

#include "base/color.h"
#include "report/reports.h"

/* Both parts are printable, and may be NULL. */
struct grid_entry {
    const char *text;
    const char *note; /* follows the text, lined up with the other notes of its column */
    enum color color;
};

struct grid_row {
    const struct grid_entry *entries;
    const char *remark; /* a line that takes the place of the entries */
};

/* The first row is the header. */
struct grid {
    size_t column_count;
    bool *is_numeric; /* such a column is aligned right, and is never cut */
    bool *is_label;   /* such a column is cut only as far as its texts still differ. Needed only to fit a width */
    VEC(struct grid_row) rows;
};

/* With nothing cut. */
size_t grid_width(const struct grid *grid);
void grid_print(struct buf *out, const struct grid *grid, struct terminal_style style);
