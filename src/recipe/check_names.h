/* Follows the names that a formula uses, through `let` names, defaults and fields, and refuses one that has no meaning
 * in that place. For a target's formulas it notes what they use, and the targets that they need. */
#pragma once

#include "recipe/compiled.h"

enum role {
    ROLE_OTHER,
    ROLE_COMMAND,     /* part of the run key's command */
    ROLE_ENVIRONMENT, /* the same, and may extend a PATH */
    ROLE_OUTPUTS,     /* in the read key, but evaluated like the rest */
    ROLE_READING,     /* the rules */
    ROLE_DEFINITION,  /* a `let`, default or field by itself: anything that some place could give it will do */
};

/* Where a formula stands. */
struct site {
    const struct names *names;
    struct target *target; /* or NULL */
    enum role role;
    struct reach allowed;
    /* The resources whose devices it may name, if REACH_DEVICE is allowed; NULL for any. */
    const struct ids *resources;
    bool in_axis; /* so the axes that are allowed are the earlier ones */
};

/* Also sets the formula's reach. A NULL formula is fine. */
bool check_names(struct recipe *recipe, const struct site *site, struct formula *formula, struct error *error);
/* `what` names the keys that the uses come from. */
bool check_name_uses(struct recipe *recipe, const struct site *site, const struct name_uses *uses, const char *what,
                     struct error *error);

/* The target's need on another, which is added if it is new. */
struct need *target_need(struct recipe *recipe, struct target *target, uint32_t needed, struct position at);
