/* Some jobs exist only if earlier results call for them. A plan asks its chooser about each job before it decides. */
#pragma once

#include "plan/outcome.h"

enum ruling_kind {
    RULING_TAKE,
    RULING_DROP,  /* it is absent */
    RULING_KEEP,  /* it is absent, unless it has a current result */
    RULING_PRUNE, /* it is skipped on account of `job`, unless it has a current result */
    /* These say that the results to go by are not current. */
    RULING_UNDECIDED, /* it is absent meanwhile */
    RULING_PENDING,   /* it is pending meanwhile */
    RULING_WAIT,      /* ask again when `job` is settled; or, if that is NO_ID, when the search has stopped */
};

struct ruling {
    enum ruling_kind kind;
    uint32_t job;
};

static inline struct ruling ruling_of(enum ruling_kind kind)
{
    return (struct ruling){kind, NO_ID};
}

/* Put it first in a larger struct. */
struct chooser {
    /* For a job whose needs are settled. */
    struct ruling (*rule)(struct chooser *chooser, uint32_t job);
    /* Settled jobs have changed, or the graph has. */
    void (*forget)(struct chooser *chooser);
};

/* Before the first decision. A recipe that `chooses` needs one. */
void plan_set_chooser(struct plan *plan, struct chooser *chooser);
/* NULL if there is none. */
struct chooser *plan_chooser(const struct plan *plan);
struct ruling plan_ruling(const struct plan *plan, uint32_t job);

/* Takes in the jobs that the graph has gained since plan_look. Appends the older jobs that were settled as pending for
 * not being selected, and that a new job needs: they are no longer settled. */
bool plan_follow_graph(struct plan *plan, struct arena *arena, struct ids *reopened, struct error *error);
