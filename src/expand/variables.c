/* `env` is evaluated with a mark in place of each search path that it substitutes. The mark comes through `let` names
 * and forms as the value would, and afterwards it shows where the inherited part went. */
#include "expand/private.h"

#include "base/text.h"

/* No recipe can hold these bytes, since they are not UTF-8. */
#define MARK_START "\xfe\x01"
#define MARK_END "\xff"

struct marking_scope {
    struct scope scope;
    struct job_scope *job;
    struct resolver resolver;
};

static bool look_up_marked(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                           struct error *error)
{
    struct marking_scope *marking = (struct marking_scope *)scope;
    struct scope *job = &marking->job->scope;
    const struct target_uses *uses = &marking->job->target->keys->uses;
    const struct name *name = names_find(marking->resolver.names, use->name);
    if (name && name->reach.flags & REACH_PATH)
        return resolver_lookup(&marking->resolver, name, use, out, error);
    if (!name || name->kind != NAME_ENV || !strings_contain(&uses->search_paths, use->field) ||
        strings_contain(&uses->computed_paths, use->field))
        return job->lookup(job, use, arena, out, error);
    size_t len = strlen(MARK_START) + strlen(use->field) + strlen(MARK_END);
    char *mark = arena_alloc(marking->resolver.arena, len + 1);
    stpcpy(stpcpy(stpcpy(mark, MARK_START), use->field), MARK_END);
    *out = value_textn(mark, len);
    return true;
}

static bool admit_for_job(struct scope *scope, const char *path, struct error *error)
{
    struct scope *job = &((struct marking_scope *)scope)->job->scope;
    return !job->admit || job->admit(job, path, error);
}

struct variable {
    const struct formula *formula;
    const char *name, *text;
    bool for_key;
};

/* Appends what the mark at `mark` stands for, and returns the text after it; NULL on failure. */
static const char *add_marked(const struct variable *variable, const char *mark, struct arena *arena, struct buf *out,
                              struct error *error)
{
    const char *start = mark + strlen(MARK_START), *end = strchrnul(start, MARK_END[0]);
    const char *name = arena_strndup(arena, start, (size_t)(end - start)), *inherited = getenv(name);
    const char *rest = end + (*end != '\0');
    bool is_part = (mark == variable->text || mark[-1] == ':') && (!*rest || *rest == ':');
    bool extends = is_part && text_equal(name, variable->name);
    if (extends && variable->for_key) {
        buf_printf(out, "${env.%s}", name);
    } else if (extends && (!inherited || !*inherited)) {
        if (*rest)
            return rest + 1;
        buf_truncate(out, out->len - (out->len > 0));
    } else if (inherited) {
        buf_puts(out, inherited);
    } else {
        error_at(error, variable->formula->node->at, "'%s' uses env.%s, which is not set", variable->name, name);
        return NULL;
    }
    return rest;
}

static bool unmark(const struct variable *variable, struct arena *arena, struct value *value, struct error *error)
{
    const char *rest = variable->text, *mark = strstr(rest, MARK_START);
    *value = value_text(rest);
    if (!mark)
        return true;
    const char *start = mark + strlen(MARK_START), *end = strchr(start, MARK_END[0]);
    if (mark == rest && end && !end[1]) {
        *value = value_text(getenv(arena_strndup(arena, start, (size_t)(end - start))));
        return true;
    }
    struct buf text = {0};
    while (rest && (mark = strstr(rest, MARK_START))) {
        buf_add(&text, rest, (size_t)(mark - rest));
        rest = add_marked(variable, mark, arena, &text, error);
    }
    buf_puts(&text, rest ? rest : "");
    *value = value_text(buf_finish(&text, arena));
    return rest != NULL;
}

static void set_variable(struct fields *fields, struct field field, struct arena *arena)
{
    VEC_EACH (known, fields) {
        if (text_equal(known->name, field.name)) {
            *known = field;
            return;
        }
    }
    VEC_ADD(arena, fields, field);
}

static bool add_variables(const struct formula *formula, struct scope *scope, bool for_key, struct arena *arena,
                          struct fields *fields, struct error *error)
{
    struct value map;
    if (!formula_eval(formula, scope, arena, &map, error))
        return false;
    /* A whole mapping that is substituted may have become the text that stands for it. */
    if (map.kind == VALUE_TEXT && scope->substitute && formula->reach.flags & (REACH_TARGET | REACH_OUTSIDE_KEY)) {
        VEC_ADD(arena, fields, (struct field){map.text, value_text("")});
        return true;
    }
    if (map.kind != VALUE_MAP)
        return map.kind == VALUE_NULL || formula_refuse(formula, "a mapping", map, error);
    for (size_t i = 0; i < map.len; i++) {
        struct field field = map.fields[i];
        struct variable variable = {.formula = formula, .name = field.name, .for_key = for_key};
        if (!variable_check_name(formula, field.name, error))
            return false;
        if (field.value.kind == VALUE_LIST || field.value.kind == VALUE_MAP) {
            error_at(error, formula->node->at, "the variable %s must be text, not %s", field.name,
                     value_kind_name(field.value.kind));
            error_hint(error, "join(list, ',') makes text of a list");
            return false;
        }
        if (field.value.kind != VALUE_NULL && (!formula_as_text(formula, field.value, arena, &variable.text, error) ||
                                               !unmark(&variable, arena, &field.value, error)))
            return false;
        set_variable(fields, field, arena);
    }
    return true;
}

bool variables_expand(struct job_scope *scope, substitute_function *substitute, bool for_key, struct arena *arena,
                      struct value *env, struct error *error)
{
    const struct formula *defaults = job_key(scope, KEY_DEFAULT_ENV), *own = job_key(scope, KEY_ENV);
    *env = value_map(NULL, 0);
    if (!defaults && !own)
        return true;
    struct marking_scope marking = {
        {.lookup = look_up_marked, .admit = admit_for_job, .root = scope->scope.root}, scope, *scope->resolver};
    marking.resolver.scope = &marking.scope;
    marking.resolver.remembered = NULL;
    struct scope *inner = scope->target->keys->uses.search_paths.len ? &marking.scope : &scope->scope;
    struct substituter substituter = substituter_make(scope, inner, substitute);
    struct scope *outer = substitute ? &substituter.scope : inner;
    struct fields fields = {0};
    if (!add_variables(defaults, outer, for_key, arena, &fields, error) ||
        !add_variables(own, outer, for_key, arena, &fields, error))
        return false;
    *env = value_map(fields.items, fields.len);
    return true;
}
