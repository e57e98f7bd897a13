/* A report as people read it, on a terminal or in Markdown: rounded, with units, spreads and the best marked. */
#pragma once

#include "report/evaluation.h"
#include "report/grid.h"

struct view_note {
    const char *text;
    enum color color;
};

/* Only the grid's text is printable. */
struct view {
    const char *title; /* NULL for the default report, and for a value that is text */
    struct value text; /* of a value that is no table; else null */
    struct grid grid;
    VEC(struct view_note) notes; /* for below the table */
};

/* With `shorten`, a long default report gets only its first rows, its best and its first failures, and a report that
 * does not name its columns leaves out `cell` and `returncode` where they say nothing. */
struct view view_of_report(struct arena *arena, const struct evaluation *evaluation, const struct report *report,
                           const struct made *made, bool shorten);
struct grid view_of_table(struct arena *arena, const struct table *table);

/* "±1.2%": the median distance of the samples from their median. NULL if that says nothing. */
const char *view_spread(struct arena *arena, struct samples samples);
