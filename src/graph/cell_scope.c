#include "graph/cell_scope.h"

#include <stdio.h>

enum { SHOWN_VALUE_BYTES = 100 };

static bool lookup(struct scope *base, const struct name_use *use, struct arena *arena, struct value *out,
                   struct error *error)
{
    (void)arena;
    struct cell_scope *scope = (struct cell_scope *)base;
    const struct name *name = names_find(scope->resolver.names, use->name);
    if (name && name->kind == NAME_AXIS)
        return scope_finish_lookup(use, scope->choice->values[name->index], out, error);
    return resolver_lookup(&scope->resolver, name, use, out, error);
}

struct cell_scope *cell_scope_new(struct arena *arena, const struct recipe *recipe, const struct names *names,
                                  const struct choice *choice)
{
    struct cell_scope *scope = ARENA_NEW(arena, struct cell_scope);
    scope->scope = (struct scope){.lookup = lookup, .root = recipe->root};
    scope->choice = choice;
    scope->lasting = (struct resolver){.recipe = recipe, .names = names, .scope = &scope->scope, .arena = arena};
    scope->resolver = scope->lasting;
    scope->resolver.choices = choice->ids;
    scope->resolver.lasting = &scope->lasting;
    return scope;
}

bool cell_scope_eval(struct cell_scope *scope, const struct formula *formula, struct arena *scratch, struct value *out,
                     struct error *error)
{
    scope->resolver.arena = scratch;
    scope->resolver.remembered = NULL;
    return expr_eval(formula->expr, &scope->scope, scratch, out, error) ||
           choice_blame(scope->resolver.recipe, scope->choice, error);
}

void choice_describe(const struct recipe *recipe, const struct choice *choice, struct buf *out)
{
    for (axis_set rest = choice->axes; rest; rest &= rest - 1) {
        buf_printf(out, "%s%s=", rest == choice->axes ? "" : ", ", recipe->axes.items[axes_first(rest)].name);
        size_t most = out->len + SHOWN_VALUE_BYTES;
        value_print(out, choice->values[axes_first(rest)]);
        if (out->len > most) {
            buf_truncate(out, most);
            buf_puts(out, "...");
        }
    }
}

bool choice_blame(const struct recipe *recipe, const struct choice *choice, struct error *error)
{
    if (!choice->axes)
        return false;
    struct buf cell = {0};
    choice_describe(recipe, choice, &cell);
    size_t len = strlen(error->message);
    (void)snprintf(error->message + len, sizeof error->message - len, " (for %s)", buf_text(&cell));
    buf_release(&cell);
    return false;
}
