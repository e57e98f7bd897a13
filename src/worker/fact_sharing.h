/* Splits a job's facts into the set that it shares with the jobs of its target before it, and the rest. */
#pragma once

#include "files/facts.h"

/* A zeroed struct is empty. */
struct fact_sharing {
    VEC(struct shared_set) targets;
};

/* Saves the sets that are new, and fills the observation. The facts must be sorted. */
bool fact_sharing_store(struct fact_sharing *sharing, const char *output, const char *target, const struct facts *facts,
                        struct arena *arena, struct observation *observation, struct error *error);
void fact_sharing_release(struct fact_sharing *sharing);
