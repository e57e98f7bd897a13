/* Checks the values of an axis, and numbers the distinct ones. */
#pragma once

#include "base/map.h"
#include "recipe/compiled.h"

/* For an axis whose values differ from one choice of the earlier axes to the next. Zeroed, it is empty. */
struct axis_numbering {
    struct map known;
    struct arena spellings;
    struct ids last_list; /* for each value, the last list that had it */
    uint32_t lists;
    struct buf spelling;
};

/* Sets each of `ids` to the place in `distinct` of that item of the list; new ones are copied into the arena. Refuses a
 * value that is repeated in the list, or is out of bounds. */
bool axis_number_values(struct axis_numbering *numbering, const struct axis *axis, struct value list,
                        struct arena *arena, struct values *distinct, uint32_t *ids, struct error *error);
void axis_numbering_release(struct axis_numbering *numbering);

/* The same checks, for an axis that has one list. */
bool axis_check_values(const struct axis *axis, struct value list, struct error *error);
