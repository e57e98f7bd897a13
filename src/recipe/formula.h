/* A compiled value of a recipe, with the names that it uses; and checks of what such a value evaluates to. */
#pragma once

#include "expr/expr.h"

/* What a value depends on, directly or through the names that it uses. */
enum {
    REACH_CELL = 1 << 0,    /* the cell's name */
    REACH_JOB = 1 << 1,     /* dir or rep */
    REACH_TARGET = 1 << 2,  /* T.dir and the like */
    REACH_DEVICE = 1 << 3,  /* a resource's device, or a port: chosen as the job starts */
    REACH_RESULT = 1 << 4,  /* what reading a result gives, or another name that only some scopes have */
    REACH_UNKEYED = 1 << 5, /* a `keyed: false` parameter */
    REACH_FILES = 1 << 6,   /* a function that looks at the file system */
    REACH_PATH = 1 << 7,    /* a variable of the environment whose name ends in PATH */
    REACH_REP = 1 << 8,     /* rep, which is REACH_JOB too */
    REACH_VARYING = REACH_CELL | REACH_JOB | REACH_TARGET | REACH_DEVICE | REACH_RESULT,
    REACH_OUTSIDE_KEY = REACH_DEVICE | REACH_UNKEYED,
};

struct reach {
    uint64_t axes;
    unsigned flags;
};

static inline bool reach_varies(struct reach reach)
{
    return reach.axes || reach.flags & REACH_VARYING;
}

struct formula {
    const struct expr *expr;
    const struct node *node;
    const char *what; /* for messages: "'timeout'" */
    struct name_uses uses, computed;
    bool reads_files;
    struct reach reach; /* of a key, once it is checked; a name keeps its reach itself */
};

struct formulas {
    VEC_FIELDS(struct formula *);
};

/* One of expr.h's compile functions. */
typedef const struct expr *formula_compiler(struct arena *arena, const struct node *node, struct error *error);

/* A NULL node gives a NULL formula. `key` is what messages call it. */
bool formula_compile(struct arena *arena, formula_compiler *compile, const struct node *node, const char *key,
                     struct formula **out, struct error *error);
/* Appends a formula for a condition, or for each of a list of them. */
bool formula_compile_where(struct arena *arena, const struct node *node, struct formulas *out, struct error *error);

/* Whether it has a value before any name does. */
bool formula_is_literal(const struct formula *formula);

/* A NULL formula gives null. */
static inline bool formula_eval(const struct formula *formula, struct scope *scope, struct arena *arena,
                                struct value *out, struct error *error)
{
    *out = value_null();
    return !formula || expr_eval(formula->expr, scope, arena, out, error);
}

/* Sets the error to say that the formula gave `value` where `wanted` was. Returns false. */
bool formula_refuse(const struct formula *formula, const char *wanted, struct value value, struct error *error);
/* A scalar as it is spelled. Null, a list, a mapping and text with a NUL in it are refused. */
bool formula_as_text(const struct formula *formula, struct value value, struct arena *arena, const char **out,
                     struct error *error);

/* These evaluate a formula, and leave *out as it is if the formula is NULL or gives null. */
bool formula_text(const struct formula *formula, struct scope *scope, struct arena *arena, const char **out,
                  struct error *error);
bool formula_bool(const struct formula *formula, struct scope *scope, struct arena *arena, bool *out,
                  struct error *error);
bool formula_count(const struct formula *formula, struct scope *scope, struct arena *arena, uint32_t least,
                   uint32_t most, uint32_t *out, struct error *error);
/* 500ms, 180s, 10m, 2h, 1d, or a number of seconds. */
bool formula_seconds(const struct formula *formula, struct scope *scope, struct arena *arena, double *out,
                     struct error *error);
/* Appends the scalars of a list, however deep, or a single one. Nulls are left out. */
bool formula_texts(const struct formula *formula, struct scope *scope, struct arena *arena, struct strings *out,
                   struct error *error);
