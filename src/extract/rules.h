/* The keys of a target that say how its result is read, checked and compiled: returncodes, expect, reject, failures,
 * extract, rows and check. The recipe's loader compiles them to find mistakes; a worker compiles them again from their
 * `source`, since it never sees the recipe. */
#pragma once

#include "base/hash.h"
#include "base/pattern.h"
#include "expr/expr.h"
#include "format/read_table.h"

enum better { BETTER_UNSAID, BETTER_LOWER, BETTER_HIGHER };
enum pick { PICK_FIRST, PICK_LAST, PICK_MIN, PICK_MAX, PICK_SUM, PICK_MEAN, PICK_MEDIAN, PICK_ALL, PICK_UNSAID };
enum wanted_type { TYPE_NUMBER, TYPE_TEXT, TYPE_FILE, TYPE_UNSAID };

/* One of: `value`; `file` and `json`; `match`, in a `file` or else the logs; or all of a `file`. */
struct extraction {
    struct pattern *match;
    const struct expr *file, *json, *value;
    enum pick pick;
    enum wanted_type type;
    const char *unit, *decimal; /* or NULL */
    bool optional, on_failure;
    struct name_uses names;
};

struct named_rows {
    const char *name;
    const struct row_source *source;
};

/* One of: `sql` over `tables`; `match`, in a `file` or else the logs; a table in a `file`; or `given`. */
struct row_source {
    const char *sql;
    struct strings parameters;
    VEC(struct named_rows) tables;
    struct pattern *match;
    const struct expr *file, *json;
    struct table_options options; /* with `match`, only `decimal` */
    struct value units;           /* maps the names of columns to text */
    const struct expr *given;     /* a file's name, or a list of mappings */
};

struct patterns {
    VEC_FIELDS(struct pattern *);
};

struct failure_rule {
    const char *name;
    struct pattern *match;    /* or NULL */
    struct value returncodes; /* a list of integers, or null */
    bool expected, transient, kill;
    uint32_t retry;
    uint32_t stop;            /* stop the run after so many in a row; 0 for never */
    const struct node *prune; /* the axes along which it rules out later jobs, or NULL */
};

struct extracted {
    const char *name;
    struct position at;
    const char *unit; /* or NULL */
    enum better better;
    const struct extraction *how;
};

/* An item of `check`, in a target or a report. */
struct check {
    const struct expr *that, *message; /* the message may be NULL */
    const char *text;                  /* `that`, as it was written */
};

struct rules {
    /* All of the keys that can change a result as one value, with no positions: what a worker is sent. */
    struct value source;
    /* Its hash is in two parts. Values' units once converted nothing, and results from then must stay current, so the
     * read key has all but those. `units` is zero if no value must be a number. */
    struct hash key, units;
    bool any_returncode;
    struct value returncodes; /* a list of integers */
    struct patterns expect, reject;
    VEC(struct failure_rule) failures; /* the target's, then those of the top level that it does not replace */
    VEC(struct extracted) values;      /* in the recipe's order */
    const struct row_source *rows;     /* or NULL */
    VEC(struct check) checks;
    /* Every name that its templates, expressions and SQL use, also those that reading gives (see rules_give). */
    struct name_uses names, row_names;
};

/* The keys of a rule under `failures`, of a value under `extract`, of `rows`, and of an item of `check`. */
extern const struct key_doc failure_rule_keys[], extract_keys[], rows_keys[], check_keys[];

bool check_compile(struct arena *arena, const struct node *node, struct check *check, struct error *error);

/* `target` is the target's mapping, of which only the keys above are looked at; `failures` is the top level's, or NULL.
 * Returns NULL on failure. */
const struct rules *rules_compile(struct arena *arena, const struct node *target, const struct node *failures,
                                  struct error *error);
const struct rules *rules_from_source(struct arena *arena, struct value source, struct error *error);

/* The uses in the definition of a name that reading does not give; NULL if it has none. */
typedef const struct name_uses *rules_definition(const void *context, const char *name);
/* Refuses a value, or rows, computed from itself. Compiling has already done so without `outside`, which may be NULL.
 */
bool rules_check_cycles(const struct rules *rules, rules_definition *outside, const void *context, struct error *error);

/* Appends the patterns that need a line end. */
void rules_list_unmatchable(const struct rules *rules, struct arena *arena, struct strings *patterns);

/* Whether reading itself gives this name a value: an extracted value, returncode, seconds, or rows if it has them.
 */
bool rules_give(const struct rules *rules, const char *name);
/* The rule that holds the policy for a status, built in or not; or NULL. */
const struct failure_rule *rules_for_status(const struct rules *rules, const char *status);
const char *pick_name(enum pick pick);

static inline bool pick_needs_numbers(enum pick pick)
{
    return pick >= PICK_MIN && pick <= PICK_MEDIAN;
}

/* The place of a value in the rules, or NO_ID. */
uint32_t rules_find_value(const struct rules *rules, const char *name);
