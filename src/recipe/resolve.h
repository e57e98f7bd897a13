/* The values of the names that all scopes share: parameters, `let` names, fields, root, here, output and env. A scope
 * answers for the kinds that it knows more about, and hands the rest to its resolver. */
#pragma once

#include "recipe/compiled.h"

struct resolver {
    const struct recipe *recipe;
    const struct names *names;
    struct scope *scope;      /* in which formulas are evaluated; it has no `substitute` */
    struct arena *arena;      /* for what it remembers */
    const uint32_t *choices;  /* of the cell, for fields; or NULL */
    struct resolver *lasting; /* optional: remembers, for longer, the names that use no axis */
    const struct value **remembered;
};

/* `name` is what names_find gave for the use, and may be NULL. */
bool resolver_lookup(struct resolver *resolver, const struct name *name, const struct name_use *use, struct value *out,
                     struct error *error);
/* The formula that defines a `let`, a parameter or a field here; NULL if there is none. */
const struct formula *resolver_formula(const struct resolver *resolver, const struct name *name);

/* A scope with nothing but a resolver. It must stay where it is. */
struct plain_scope {
    struct scope scope;
    struct resolver resolver;
};

void plain_scope_init(struct plain_scope *plain, const struct recipe *recipe, const struct names *names,
                      struct arena *arena);

/* Gives a `let` its value for good, if that is the same for every job at every time. One that fails is left to fail
 * where it is used. */
void resolve_constant(const struct recipe *recipe, const struct names *names, struct name *name);
