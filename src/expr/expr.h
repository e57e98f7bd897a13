/* Anything in a recipe that is computed: expressions, templates, lists and mappings of those, the `if` and `for` forms,
 * and commands. Each is compiled once and evaluated in many scopes. A compiled expression is never changed, and shares
 * text with the node that it came from. The compile functions return NULL on failure. */
#pragma once

#include "format/node.h"

struct expr;

/* A name that an expression takes from its scope. `field` is set for name.field and name['field']. */
struct name_use {
    const char *name, *field;
    struct position at;
};

struct name_uses {
    VEC_FIELDS(struct name_use);
};

struct name_test {
    const char *name;
    struct value value;
    bool denies; /* by != or not in */
    struct position at;
};

struct name_tests {
    VEC_FIELDS(struct name_test);
};

/* Gives names their meaning. Put it first in a larger struct. */
struct scope {
    /* Gives the value of the name or, if use->field is set, of that field of it. */
    bool (*lookup)(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                   struct error *error);
    /* Optional. Called in place of evaluating each outermost substitution, `if` form and `for` form. It may evaluate
     * the part itself, in a scope that has no `substitute`. */
    bool (*substitute)(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                       struct error *error);
    /* Optional. Told the absolute path before sha256() or load() reads it or exists() looks for it, and each path that
     * glob() finds. It may refuse. */
    bool (*admit)(struct scope *scope, const char *path, struct error *error);
    /* Optional. Where those functions are to look in place of an absolute path or pattern, or else `path`. */
    const char *(*locate)(struct scope *scope, const char *path, struct arena *arena);
    const char *root;  /* where relative paths start */
    bool outlasts_run; /* the value is kept in a record, so it may not depend on where a branch is now */
    /* Texts such as 71 W are ordered by size. That is for results only: stored keys hold the commands that Python's
     * order gave. */
    bool orders_by_size;
};

/* For a lookup that has the value of use->name: applies use->field, if there is one. */
bool scope_finish_lookup(const struct name_use *use, struct value named, struct value *out, struct error *error);

/* Any value of a recipe: text is a template; lists, mappings and the two forms are compiled through. */
const struct expr *expr_compile(struct arena *arena, const struct node *node, struct error *error);
/* The value of an `if`, `where` or `check`: an expression, with or without ${} around it. */
const struct expr *expr_compile_condition(struct arena *arena, const struct node *node, struct error *error);
/* The values of an axis, which evaluate to a list: as expr_compile, but 1..8, 0..64:16 and 1..1024x2 are ranges, also
 * as items of a list and after substitution (1..$top), and a single value stands for a list of one. */
const struct expr *expr_compile_series(struct arena *arena, const struct node *node, struct error *error);
/* A `run` command, as text, a list or a form. It evaluates to a list of text, which may be empty. */
const struct expr *expr_compile_words(struct arena *arena, const struct node *node, struct error *error);
/* A `shell` script. It evaluates to text in which each value is quoted for its place, or to null (an `if` form). */
const struct expr *expr_compile_script(struct arena *arena, const struct node *node, struct error *error);
/* Evaluates to the value as it is: its text is no template. */
const struct expr *expr_constant(struct arena *arena, struct value value);

/* The result lives in the arena, in the expression, or wherever the scope's values do. Errors have a position, and keep
 * the kind that the scope gave them. Ordering or computing with a null is ERROR_NULL. */
bool expr_eval(const struct expr *expr, struct scope *scope, struct arena *arena, struct value *out,
               struct error *error);

/* Appends every use of a name that the expression does not bind itself, in order of writing. */
void expr_names(const struct expr *expr, struct arena *arena, struct name_uses *uses);
/* As expr_names, but only the uses that are computed with: all but those that make up a whole substitution. */
void expr_computed_names(const struct expr *expr, struct arena *arena, struct name_uses *uses);
/* Appends each test of whether a name equals, or is among, values that are written out. */
void expr_name_tests(const struct expr *expr, struct arena *arena, struct name_tests *tests);
/* For a condition: the name that is all of it, or NULL; and whether it is a comparison or a `not`. */
const struct name_use *expr_sole_name(const struct expr *condition);
bool expr_gives_boolean(const struct expr *condition);
/* Whether it calls a function that looks at the file system. */
bool expr_reads_files(const struct expr *expr);
/* Appends text that tells this expression from every other. For a substitution that is how it was written, with its $.
 */
void expr_describe(const struct expr *expr, struct buf *out);
struct position expr_position(const struct expr *expr);
/* For scope.substitute: if the part is an `if` form, its condition, its `then` and its `else`; else NULL. */
const struct expr *const *expr_if_form_parts(const struct expr *part);

/* If the text is a range, appends its values and sets *is_range. Fails for a range that is wrong or too long. */
bool expr_parse_range(struct arena *arena, const char *text, struct values *values, bool *is_range,
                      struct error *error);
/* Appends the plain words of a shell script with their quotes removed: those that the shell would not expand, except
 * after > or >>. `NAME=value` is one word. Sets *program to the first command's name if that is plain, else NULL. */
void expr_script_words(struct arena *arena, const char *script, struct strings *words, const char **program);
/* As Python's format(value, spec). The error has no position. */
bool expr_format(struct arena *arena, struct value value, const char *spec, struct value *out, struct error *error);
