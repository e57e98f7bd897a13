/* What a compiled expression is made of. Private to this folder. */
#pragma once

#include "expr/expr.h"

enum { EXPR_MOST_NESTING = 64 };

enum expr_kind {
    EXPR_CONSTANT, /* value */
    EXPR_NAME,     /* use */
    EXPR_LIST,     /* the items */
    EXPR_MAP,      /* a part for each of names */
    EXPR_UNARY,    /* one operation, one part */
    EXPR_NOT,
    EXPR_ARITHMETIC, /* the parts, left to right, with an operation between each two */
    EXPR_COMPARISON, /* likewise */
    EXPR_AND,
    EXPR_OR,
    EXPR_CHOICE,       /* condition, then, else */
    EXPR_INDEX,        /* subject, index */
    EXPR_SLICE,        /* subject, start, stop, step */
    EXPR_CALL,         /* call, and the arguments */
    EXPR_LOOPS,        /* clauses of the next three kinds, then what each round gives */
    EXPR_FOR,          /* names take each item of the part */
    EXPR_LET,          /* a part for each of names, evaluated when first used */
    EXPR_FILTER,       /* a condition */
    EXPR_SUBSTITUTION, /* one part, and how it was written */
    EXPR_CONDITION,    /* likewise */
    EXPR_FORM,         /* one part: a choice or loops */
    EXPR_TEMPLATE,     /* constant text and substitutions */
    EXPR_SERIES,       /* one part, which gives the items, a range or one item */
    EXPR_SERIES_ITEMS, /* each part gives a range or one item */
    EXPR_WORDS,        /* each part gives a word, a list of words or null */
    EXPR_SCRIPT,       /* constant text and substitutions, with a hole for each of those */
};

enum operator_kind {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_IN,
    OP_NOT_IN,
};

struct operation {
    enum operator_kind kind;
    struct position at;
};

struct call {
    const struct function *function;
    struct shared_pattern *pattern; /* for matches() with a constant pattern */
};

struct expr {
    enum expr_kind kind;
    bool fixed; /* of a `for` clause: its items do not depend on the clauses before it */
    struct position at;
    const struct expr *const *parts;
    size_t count;
    union {
        struct value value;
        struct name_use use;
        struct strings names;
        const struct operation *operations;
        struct call call;
        const char *written;
        const struct shell_hole *holes;
    };
};

struct exprs {
    VEC_FIELDS(const struct expr *);
};

/* A text scalar that is being compiled. */
struct scalar {
    struct arena *arena;
    struct error *error;
    const struct node *node;
    const char *text;
    size_t len;
};

struct scalar scalar_of(struct arena *arena, const struct node *node, struct error *error);
struct position scalar_position(const struct scalar *scalar, size_t offset);

/* Copies the array of parts. */
struct expr *tree_new(struct arena *arena, enum expr_kind kind, struct position at, const struct expr *const *parts,
                      size_t count);
const struct expr *tree_constant(struct arena *arena, struct value value, struct position at);
/* Makes the loops of a comprehension or `for` form. */
const struct expr *tree_loops(struct arena *arena, struct position at, struct exprs clauses, const struct expr *yield);
bool tree_all_constant(const struct expr *const *parts, size_t count);

const char *operator_symbol(enum operator_kind kind);
