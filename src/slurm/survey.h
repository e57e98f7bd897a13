/* For commands that run nothing: which of the jobs that were submitted does Slurm still have? */
#pragma once

#include "base/map.h"
#include "store/store.h"

struct queue_survey {
    struct map jobs;
    struct strings places; /* for each of those, "running", "queued (Priority)" ... */
    const char *trouble;   /* why Slurm could not be asked, or NULL; then all count as still there */
};

/* Afterwards the store holds only those jobs, and what they need. It asks nothing if none was submitted. The survey
 * lives as long as the arena. */
struct queue_survey *slurm_survey(struct store *store, struct arena *arena, struct error *error);
/* NULL if Slurm does not have the job. */
const char *slurm_survey_find(const struct queue_survey *survey, const char *job);
