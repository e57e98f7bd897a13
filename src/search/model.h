/* A Gaussian process over a space, which says where a better point is most likely to be. */
#pragma once

#include "search/space.h"

/* A point that has been measured. Less is better, and a failure is NaN. */
struct trial {
    const uint32_t *point;
    double cost;
};

/* Replaces the first `wanted` candidates by the batch with the greatest expected improvement. The trials
 * are sorted, the best first. All points are in the space. */
void model_choose(struct space *space, const struct trial *trials, size_t trial_count, const uint32_t **candidates,
                  size_t candidate_count, size_t wanted);
