/* The best values of a sheet, and whether the repetitions bear them out. Values compete within their column; in a pivot
 * with several columns, within their row. */
#pragma once

#include "results/results.h"

struct spot {
    uint32_t row, column;
};

struct contest {
    struct spot best, next; /* the first of the best, and the best of the others, which may tie with it */
    bool is_along_row;
    bool all_equal;
};

struct contests {
    VEC_FIELDS(struct contest);
};

struct best_values {
    struct contests contests;     /* those with two sound values or more */
    uint32_t *of_row, *of_column; /* the contest of a pivot's row, and of any other column; or NO_ID */
};

struct best_values best_find(struct arena *arena, const struct sheet *sheet);
/* Whether a value is the best of its contest, alone or with some others. */
bool best_holds(const struct best_values *best, const struct sheet *sheet, size_t row, size_t column);

/* Appends the contest among some rows of a column that says which way is better, if two of them are sound. */
void best_add_contest(struct arena *arena, const struct sheet *sheet, struct ids rows, uint32_t column,
                      struct contests *contests);

enum lead {
    LEAD_UNREPEATED, /* there are no repetitions to judge by */
    LEAD_TOO_FEW,
    LEAD_UNCLEAR,
    LEAD_CLEAR,
};

enum lead best_lead(const struct results *results, const struct sheet *sheet, const struct contest *contest,
                    struct arena *arena);
