#include "recipe/resolve.h"

#include "recipe/settings.h"

const struct formula *resolver_formula(const struct resolver *resolver, const struct name *name)
{
    if (name->kind != NAME_FIELD)
        return name->fixed || !name->formulas.len ? NULL : name->formulas.items[0];
    if (!resolver->choices)
        return NULL;
    const struct ids *picked = &resolver->recipe->axes.items[name->index].keys->picked;
    return name->formulas.items[picked->items[resolver->choices[name->index]]];
}

static bool evaluate(struct resolver *resolver, const struct name *name, const struct formula *formula,
                     struct value *out, struct error *error)
{
    if (resolver->lasting && !reach_varies(name->reach))
        resolver = resolver->lasting;
    if (!resolver->remembered)
        resolver->remembered = ARENA_ARRAY(resolver->arena, const struct value *, resolver->names->len);
    const struct value **remembered = &resolver->remembered[name - resolver->names->items];
    if (*remembered) {
        *out = **remembered;
        return true;
    }
    bool by_size = resolver->scope->orders_by_size;
    resolver->scope->orders_by_size = name->reach.flags & REACH_TARGET;
    bool ok = expr_eval(formula->expr, resolver->scope, resolver->arena, out, error);
    resolver->scope->orders_by_size = by_size;
    if (!ok)
        return false;
    if (name->kind == NAME_PARAM && !param_admit_default(resolver->recipe, name->index, resolver->arena, out, error))
        return false;
    *remembered = arena_copy(resolver->arena, out, sizeof *out);
    return true;
}

static bool look_up_variable(const struct name_use *use, struct value *out, struct error *error)
{
    if (!use->field)
        return FAIL_AT(error, use->at, "'env' needs the name of a variable, as in env.HOME");
    *out = value_text(getenv(use->field));
    return true;
}

bool resolver_lookup(struct resolver *resolver, const struct name *name, const struct name_use *use, struct value *out,
                     struct error *error)
{
    if (!name)
        return names_refuse_unknown(resolver->names, use, error);
    if (name->known)
        return scope_finish_lookup(use, name->value, out, error);
    if (name->kind == NAME_ENV)
        return look_up_variable(use, out, error);
    if (name->kind == NAME_HERE) {
        const struct source *source = use->at.source;
        const char *folder = source && source->folder ? source->folder : resolver->recipe->keys->top->at.source->folder;
        return scope_finish_lookup(use, value_text(folder), out, error);
    }
    const struct formula *formula = resolver_formula(resolver, name);
    if (!formula)
        return FAIL_AT(error, use->at, "'%s' is %s, and has no value here", use->name, name_kind_text(name->kind));
    struct value value;
    return evaluate(resolver, name, formula, &value, error) && scope_finish_lookup(use, value, out, error);
}

static bool plain_lookup(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                         struct error *error)
{
    (void)arena;
    struct resolver *resolver = &((struct plain_scope *)scope)->resolver;
    return resolver_lookup(resolver, names_find(resolver->names, use->name), use, out, error);
}

void plain_scope_init(struct plain_scope *plain, const struct recipe *recipe, const struct names *names,
                      struct arena *arena)
{
    plain->scope = (struct scope){.lookup = plain_lookup, .root = recipe->root};
    plain->resolver = (struct resolver){.recipe = recipe, .names = names, .scope = &plain->scope, .arena = arena};
}

static bool uses_only_known(const struct names *names, const struct formula *formula)
{
    VEC_EACH (use, &formula->uses) {
        const struct name *used = names_find(names, use->name);
        if (!used || (used->kind == NAME_LET && !used->known))
            return false;
    }
    return true;
}

void resolve_constant(const struct recipe *recipe, const struct names *names, struct name *name)
{
    if (name->kind != NAME_LET)
        return;
    name->known = false;
    const struct formula *formula = name->formulas.items[0];
    if (reach_varies(name->reach) || name->reach.flags & (REACH_FILES | REACH_PATH) || !uses_only_known(names, formula))
        return;
    struct arena *arena = recipe->keys->arena;
    struct arena_mark mark = arena_mark(arena);
    struct plain_scope plain;
    struct error ignored;
    plain_scope_init(&plain, recipe, names, arena);
    name->known = expr_eval(formula->expr, &plain.scope, arena, &name->value, &ignored);
    if (!name->known)
        arena_rewind(arena, mark);
}
