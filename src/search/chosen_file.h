/* The cells that one group's searches have chosen, in the output folder: the last search's, and those of some before
 * it, whose results an undone edit brings back. The file only saves work: without it a search starts anew, and finds
 * the results of the cells that it chooses again. */
#pragma once

#include "search/group_space.h"
#include "store/store.h"

struct chosen {
    uint32_t round;
    uint32_t *point;   /* only a guess, unless it fits */
    uint64_t *digests; /* of its values: see group_space.h */
    uint32_t cell;     /* NO_ID unless the graph has it */
    bool fits;         /* the axes and conditions of today have it */
};

/* In the order in which they were chosen. */
struct chosen_list {
    VEC_FIELDS(struct chosen);
};

struct chosen_file {
    const char *path;
    size_t axes;
    VEC(struct chosen_list) searches; /* the last first */
};

/* A file that is absent or damaged has no searches. Finds each cell in the space. */
void chosen_file_load(struct chosen_file *file, const struct store *store, struct group_space *space,
                      struct arena *arena);
/* Makes this the last search, in place of the one with that number, which may be NO_ID. */
void chosen_file_put_first(struct chosen_file *file, struct arena *arena, struct chosen_list search, uint32_t replaced);
bool chosen_file_save(const struct chosen_file *file, struct error *error);
