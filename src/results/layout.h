/* The shape of the tables, which follows from the graph alone. For this folder only. */
#pragma once

#include "results/results.h"

struct target_layout {
    bool listed;      /* its cells are rows of `cells` */
    uint32_t *values; /* for each value that it extracts, the number in layout.values */
};

struct layout {
    const struct graph *graph;
    struct target_layout *targets;
    struct ids joined;                /* the targets that `cells` leaves out, and that have values to add to its rows */
    const struct value **axis_values; /* as the tables hold them */
    size_t *axis_counts;              /* of those: a search may find more values of an axis that depends on others */
    VEC(struct column) values;
    VEC(struct ids) givers; /* for each of those, the targets that fill it */
};

struct results {
    struct layout layout;
    const struct plan *plan; /* NULL for an outline */
    const struct outcome *outcomes;
    bool stale_column;
    /* `cells` without rows. Its columns are the cell (if has_cell), the axes, the four of layout_add_outcome, the
     * values, and `stale`. */
    struct sheet cells;
    bool has_cell;
};

void layout_init(struct layout *layout, struct arena *arena, const struct graph *graph);

/* Whether an axis, a parameter or an extracted value takes the name of a built-in column. */
bool layout_takes(const struct layout *layout, const char *name);
/* TARGET_NAME, as often as it takes to differ from each column of the sheet. */
const char *layout_free_name(struct arena *arena, const struct sheet *sheet, const char *target, const char *name);

/* Each add function has a put function, which fills those columns and returns the place after them. */
void layout_add_axes(const struct layout *layout, axis_set axes, struct arena *arena, struct sheet *sheet);
struct value *layout_put_axes(const struct layout *layout, axis_set axes, const struct cell *cell, struct value *at);
/* status, reason, returncode and seconds. */
void layout_add_outcome(struct arena *arena, struct sheet *sheet);
struct value *layout_put_outcome(const struct outcome *outcome, struct value seconds, struct value *at);
void layout_add_stale(struct arena *arena, struct sheet *sheet);

struct value layout_cell_name(const struct cell *cell);
struct value layout_seconds(double seconds);
/* The value with this number among those that the job's target extracts; null if the job has no result. */
struct value layout_job_value(const struct results *results, uint32_t job, size_t number);

/* Fills a row of `cells`, which starts as nulls. */
void results_fill_row(const struct results *results, uint32_t number, struct arena *arena, struct value *row,
                      struct origin *origin);
