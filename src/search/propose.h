/* Which points to try next, for a least cost or, while no trial has a cost, for a random sample. A pure function of its
 * arguments. */
#pragma once

#include "search/model.h"

struct proposal_request {
    const struct trial *trials; /* all so far, in any order */
    size_t trial_count;
    size_t wanted;
    uint64_t seed;
};

struct proposal {
    VEC_FIELDS(const uint32_t *);
};

/* Appends `wanted` points that have not been tried, or says why there are fewer. */
enum space_draw propose(struct space *space, const struct proposal_request *request, struct arena *arena,
                        struct proposal *proposal);
