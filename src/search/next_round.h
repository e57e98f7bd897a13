/* What the cells that one group of a search has tried come to: the points to try next, or else the answer. It depends
 * on nothing but the recipe and those cells' results. */
#pragma once

#include "plan/outcome.h"
#include "search/chosen_file.h"
#include "search/propose.h"

struct next_round {
    struct proposal points; /* none: the group's search has ended */
    uint32_t answer;        /* then a cell, or NO_ID */
    const char *reason;     /* why there is none */
    bool too_sparse;        /* it has ended because no more points could be found */
};

/* All of `tried` have passed or failed; so `plan` may be NULL if there are none. Fails if a condition or an axis cannot
 * be evaluated. */
bool next_round_find(const struct plan *plan, struct group_space *space, const struct chosen_list *tried,
                     struct arena *arena, struct next_round *next);

/* The cell with the best value of those that have passed, the first of equals; or NO_ID. */
uint32_t next_round_best(const struct plan *plan, const struct chosen_list *tried);
