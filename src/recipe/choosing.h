/* The keys that choose jobs from results: `search`, `best` on a target, a `repeat` with `within`, and `prune`. */
#pragma once

#include "recipe/goal.h"

enum search_kind { SEARCH_SAMPLE, SEARCH_MIN, SEARCH_MAX, SEARCH_LAST, SEARCH_FIRST, SEARCH_STEP };

/* The key that gives each kind its goal; "" for a sample. */
extern const char *const search_kind_names[];

struct search_keys {
    struct position at;
    axis_set over;
    enum search_kind kind;
    struct goal goal;
    uint32_t budget, batch, seed;
    const struct node *start; /* a list of mappings that each have all of `over`; or NULL */
};

static inline bool search_bisects(const struct search_keys *search)
{
    return search->kind >= SEARCH_LAST;
}

struct best_keys {
    struct goal goal;
    uint32_t top;
    axis_set by;
};

/* The target's own `repeat` is the most. */
struct repeat_keys {
    struct goal goal;
    uint32_t least;
    double within; /* a share of the median */
};

/* Whether a target's job with this `rep` exists only if results call for it. */
static inline bool choosing_decides(const struct target *target, uint32_t rep)
{
    return target->is_optional || (target->repeating && rep > target->repeating->least);
}

struct prune_rule {
    const char *status;
    axis_set axes;
};

extern const struct key_doc recipe_search_keys[], recipe_best_keys[], recipe_repeat_keys[];

/* Sets the target's `repeat`, and its `repeating` if the key is a mapping. */
bool choosing_settle_repeat(const struct recipe *recipe, struct target *target, struct scope *scope,
                            struct error *error);
/* Once all targets are settled: the rest, and the order of the targets. */
bool choosing_settle(struct recipe *recipe, struct error *error);
