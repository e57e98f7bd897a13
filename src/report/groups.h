/* Sorts the rows of a sheet into groups that agree on some columns. */
#pragma once

#include "results/sheet.h"

struct groups {
    size_t count;     /* they are numbered in order of their first rows */
    uint32_t *of_row; /* each row's group */
    uint32_t *starts; /* where each group's rows start in `rows`, and after those where they end */
    uint32_t *rows;
};

/* Without columns, all the rows are one group. */
struct groups groups_make(struct arena *arena, const struct sheet *sheet, const struct ids *columns);

/* A view of a group's rows, in their order. */
static inline struct ids groups_rows(const struct groups *groups, size_t group)
{
    return (struct ids){.items = groups->rows + groups->starts[group],
                        .len = groups->starts[group + 1] - groups->starts[group]};
}

static inline uint32_t groups_first_row(const struct groups *groups, size_t group)
{
    return groups->rows[groups->starts[group]];
}

/* Appends a column unless it is there. */
void groups_add_column(struct arena *arena, struct ids *columns, uint32_t column);
