/* The keys of a target that say how its result is read, checked and compiled: returncodes, expect, reject, failures,
 * extract, rows and check. The recipe's loader compiles them to find mistakes; a worker compiles them again from their
 * `source`, since it never sees the recipe. */
#pragma once

#include "base/pattern.h"
#include "expr/expr.h"

enum better { BETTER_UNSAID, BETTER_LOWER, BETTER_HIGHER };

struct failure_rule {
    const char *name;
    struct pattern *match;    /* or NULL */
    struct value returncodes; /* a list of integers, or null */
    bool expected, transient, kill;
    uint32_t retry;
    uint32_t stop; /* stop the run after so many in a row; 0 for never */
};

struct extracted {
    const char *name;
    struct position at;
    const char *unit; /* or NULL */
    enum better better;
    const struct extraction *how;
};

struct read_plan {
    /* All of the keys as one value, with no positions: what the read key hashes, and what a worker is sent. It leaves
     * out what cannot change a result, such as `unit` and `better`. */
    struct value source;
    VEC(struct failure_rule) rules; /* the target's, then those of the top level that it does not replace */
    VEC(struct extracted) values;   /* in the recipe's order */
    bool has_rows;
    /* Every name that its templates, expressions and SQL use, also those that reading gives (see read_plan_gives). */
    struct name_uses names;
    const struct read_steps *steps;
};

/* The keys of a rule under `failures`, of a value under `extract`, of `rows`, and of an item of `check`. */
extern const struct key_doc failure_rule_keys[], extract_keys[], rows_keys[], job_check_keys[];

/* `target` is the target's mapping, of which only the keys above are looked at; `failures` is the top level's, or NULL.
 * Returns NULL on failure. */
const struct read_plan *read_plan_compile(struct arena *arena, const struct node *target, const struct node *failures,
                                          struct error *error);
const struct read_plan *read_plan_from_source(struct arena *arena, struct value source, struct error *error);

/* The uses in the definition of a name that reading does not give; NULL if it has none. */
typedef const struct name_uses *read_plan_definition(const void *context, const char *name);
/* Refuses a value, or rows, computed from itself. Compiling has already done so without `outside`, which may be NULL.
 */
bool read_plan_check_cycles(const struct read_plan *plan, read_plan_definition *outside, const void *context,
                            struct error *error);

/* Whether reading itself gives this name a value: an extracted value, returncode, seconds, or rows if it has them.
 */
bool read_plan_gives(const struct read_plan *plan, const char *name);
/* The rule that holds the policy for a status, built in or not; or NULL. */
const struct failure_rule *read_plan_rule(const struct read_plan *plan, const char *status);
