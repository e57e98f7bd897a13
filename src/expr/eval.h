/* One evaluation, and the limits on what it may spend. Private to this folder. What fails may leave the error without a
 * position: eval_part then gives it that of the part. */
#pragma once

#include "expr/tree.h"

/* A name that a loop or its `let` has bound. */
struct local {
    const char *name;
    struct value value;
    const struct expr *pending; /* what gives the value, until that is first needed */
    struct local *siblings;     /* the locals that `pending` sees */
    struct local *outer;
};

struct eval {
    struct scope *scope;
    struct arena *arena;
    struct error *error;
    struct local *locals;
    size_t held_before; /* by the arena */
    uint64_t steps;
    int depth;
};

bool eval_part(struct eval *eval, const struct expr *expr, struct value *out);

/* The kinds that have a file of their own. */
bool script_eval(struct eval *eval, const struct expr *expr, struct value *out);
bool series_eval(struct eval *eval, const struct expr *expr, struct value *out);
bool words_eval(struct eval *eval, const struct expr *expr, struct value *out);
/* Appends a value's words, as text: none for null, and those of each item for a list. */
bool words_add(struct eval *eval, struct value value, struct values *words);

/* Fails with "WHAT needs WANTED, not KIND", which is ERROR_NULL for a null. */
bool eval_wrong_kind(struct eval *eval, const char *what, const char *wanted, struct value value);
/* The text of a boolean, a number or text. False, with no error set, for other kinds. */
bool eval_scalar_text(struct eval *eval, struct value value, struct value *text);
bool eval_join(struct eval *eval, const struct value *texts, size_t count, struct value separator, struct value *out);

static inline bool eval_is_integer(struct value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_BOOL;
}

static inline bool eval_is_numeric(struct value value)
{
    return eval_is_integer(value) || value.kind == VALUE_FLOAT;
}

static inline int64_t eval_integer(struct value value)
{
    return value.kind == VALUE_BOOL ? value.boolean : value.integer;
}

enum { STEPS_TO_PRINT = 50 /* a float */ };

/* Counts work. A step is about that of adding two numbers. */
bool budget_steps(struct eval *eval, uint64_t steps);
/* Counts the work of comparing all of a value with another. */
bool budget_compare(struct eval *eval, struct value value);
/* Whether so many more bytes may be taken from the arena. */
bool budget_bytes(struct eval *eval, uint64_t bytes);
/* These allocate, if the limits allow. Text gets its NUL. */
bool budget_list(struct eval *eval, uint64_t count, struct value **items);
bool budget_text(struct eval *eval, uint64_t len, char **text);
bool budget_copy_text(struct eval *eval, const char *text, size_t len, struct value *out);
/* Makes room in a vector for so many more items. */
bool budget_reserve(struct eval *eval, struct values *values, uint64_t more);

/* The size of a list or mapping if nothing in it were shared, which is what printing or copying it takes. */
struct weight {
    uint64_t items, bytes;
};

/* Adds an item of a list or mapping, `times` over, and refuses one that would be too large or too deep. */
bool budget_weigh(struct eval *eval, struct value item, uint64_t times, struct weight *weight);
/* Weighs each item of a list or mapping that was just made. */
bool budget_check(struct eval *eval, struct value made);
