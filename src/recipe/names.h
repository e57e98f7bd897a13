/* The namespace of a recipe. A target that has its own `let` gets a copy with those names added, so that any name is
 * one lookup away, and a top-level `let` that the target uses sees the target's names. */
#pragma once

#include "recipe/formula.h"

enum name_kind {
    NAME_PARAM,
    NAME_AXIS,
    NAME_FIELD, /* of an axis's cases */
    NAME_LET,
    NAME_TARGET,
    NAME_RESOURCE,
    NAME_VALUE, /* that a target extracts */
    NAME_ROOT,
    NAME_HERE,
    NAME_OUTPUT,
    NAME_ENV,
    NAME_DIR,
    NAME_CELL,
    NAME_REP,
    NAME_PORT, /* gives way to a name of the recipe's */
};

struct name {
    const char *text;
    enum name_kind kind;
    uint32_t index; /* of its parameter, axis, target or resource; for a value, of the first target that extracts it */
    struct position at;
    /* What defines it: one for a `let`, a default or `output`, and one for each case for a field. */
    struct formulas formulas;
    bool unkeyed;
    bool serves;  /* of a target */
    bool is_used; /* of a field, at the top level: some formula names it */
    bool fixed;   /* a parameter or `output` with one value for the whole run: its formula no longer matters */
    struct reach reach;
    bool known; /* `value` holds for every job */
    struct value value;
};

struct names {
    VEC_FIELDS(struct name);
    uint32_t *slots; /* a name's number plus one */
    size_t mask;
    bool is_copy;     /* a target's: whether a parameter is fixed is not up to it */
    struct ids order; /* after names_order: each after all that it uses */
};

/* A table with the built-in names. */
struct names *names_new(struct arena *arena);
struct names *names_copy(struct arena *arena, const struct names *names);
/* NULL if there is none. The pointer lasts until the next name is added. */
struct name *names_find(const struct names *names, const char *text);

/* Refuses a name that is misspelled for its kind, reserved or taken. */
bool names_define(struct names *names, struct arena *arena, struct name name, struct error *error);
/* Defines each entry of a `let` mapping, which may be NULL. With `hide`, one may replace a name that is not built in.
 */
bool names_define_lets(struct names *names, struct arena *arena, const struct node *lets, bool hide,
                       struct error *error);

/* Sets `order`, and refuses a cycle. */
bool names_order(struct names *names, struct arena *arena, struct error *error);
/* Sets a name's reach from that of the names which it uses, and fixes a parameter whose default does not vary. */
void names_measure(const struct names *names, struct name *name);
struct reach names_reach(const struct names *names, const struct name_uses *uses);

/* "a parameter", "an axis" ... */
const char *name_kind_text(enum name_kind kind);
/* Sets the error for a name that the table lacks, with the nearest one. Returns false. */
bool names_refuse_unknown(const struct names *names, const struct name_use *use, struct error *error);
/* Sets the error for `text`, which should have been a name of this kind. Returns false. */
bool names_refuse_kind(const struct names *names, enum name_kind kind, const char *text, struct position at,
                       struct error *error);
