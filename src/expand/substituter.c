#include "expand/private.h"

static bool look_through(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                         struct error *error)
{
    struct scope *inner = ((struct substituter *)scope)->inner;
    return inner->lookup(inner, use, arena, out, error);
}

struct substituter substituter_make(struct job_scope *job, struct scope *inner, substitute_function *substitute)
{
    return (struct substituter){.scope = {.lookup = look_through, .substitute = substitute, .root = inner->root},
                                .inner = inner,
                                .job = job,
                                .resolver = job->resolver};
}

struct reach substituter_reach(const struct substituter *outer, const struct expr *part, struct arena *arena)
{
    struct name_uses uses = {0};
    expr_names(part, arena, &uses);
    struct reach reach = names_reach(outer->resolver->names, &uses);
    reach.flags |= expr_reads_files(part) ? REACH_FILES : 0;
    return reach;
}

bool substituter_take_branch(struct substituter *outer, const struct expr *const *form, struct arena *arena,
                             struct value *out, struct error *error)
{
    return expr_eval(form[0], outer->inner, arena, out, error) &&
           expr_eval(form[value_is_true(*out) ? 1 : 2], &outer->scope, arena, out, error);
}

bool substituter_try(struct substituter *outer, const struct expr *part, struct arena *arena, struct value *out,
                     struct error *error)
{
    const struct expr *const *form = expr_if_form_parts(part);
    if (form)
        return substituter_take_branch(outer, form, arena, out, error);
    return expr_eval(part, outer->inner, arena, out, error);
}

/* The formula of the `let`, default or field that a substitution consists of; or NULL. */
static const struct formula *sole_formula(const struct resolver *resolver, const char *text, struct arena *arena)
{
    size_t len = strlen(text);
    if (text[0] != '$')
        return NULL;
    const char *inside = text[1] == '{' && len > 3 ? arena_strndup(arena, text + 2, len - 3) : text + 1;
    const struct name *name = names_find(resolver->names, inside);
    return name ? resolver_formula(resolver, name) : NULL;
}

bool substituter_preview(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                         struct error *error)
{
    struct substituter *outer = (struct substituter *)scope;
    if (substituter_try(outer, part, arena, out, error))
        return true;
    if (!job_must_wait(outer->job, substituter_reach(outer, part, arena), error))
        return false;
    struct buf described = {0};
    expr_describe(part, &described);
    const char *text = buf_finish(&described, arena);
    /* Of a `let`, all that is known can be shown. */
    const struct formula *formula = sole_formula(outer->resolver, text, arena);
    if (!formula || !expr_eval(formula->expr, scope, arena, out, error))
        *out = value_text(text);
    return true;
}

/* Every place in a script takes digits, so a numbered token holds a stand-in's place until the script is made. */
#define TOKEN_START "7305194628847163052"
enum { TOKEN_DIGITS = 9 };

struct sketch {
    struct substituter outer;
    struct substituter shown; /* gives the stand-ins */
    struct strings held;
};

static bool substitute_token(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                             struct error *error)
{
    struct sketch *sketch = (struct sketch *)scope;
    const struct expr *const *form = expr_if_form_parts(part);
    if (form)
        return substituter_take_branch(&sketch->outer, form, arena, out, error);
    bool is_known = expr_eval(part, sketch->outer.inner, arena, out, error);
    if (!is_known && !expr_eval(part, &sketch->shown.scope, arena, out, error))
        return false;
    if (out->kind == VALUE_TEXT && (!is_known || substituter_reach(&sketch->outer, part, arena).flags & REACH_DEVICE)) {
        VEC_ADD(arena, &sketch->held, out->text);
        *out = value_text(arena_printf(arena, TOKEN_START "%0*zu", TOKEN_DIGITS, sketch->held.len - 1));
    }
    return true;
}

bool substituter_sketch_script(struct job_scope *job, const struct formula *shell, bool previews, struct arena *arena,
                               const char **script, struct error *error)
{
    struct sketch sketch = {.outer = substituter_make(job, &job->scope, substitute_token),
                            .shown = substituter_make(job, &job->scope, previews ? substituter_preview : NULL)};
    const char *rest = "";
    if (!formula_text(shell, &sketch.outer.scope, arena, &rest, error))
        return false;
    struct buf text = {0};
    for (size_t i = 0; i < sketch.held.len; i++) {
        const char *token = arena_printf(arena, TOKEN_START "%0*zu", TOKEN_DIGITS, i), *found = strstr(rest, token);
        if (!found)
            break;
        buf_add(&text, rest, (size_t)(found - rest));
        buf_puts(&text, sketch.held.items[i]);
        rest = found + strlen(token);
    }
    buf_puts(&text, rest);
    *script = buf_finish(&text, arena);
    return true;
}
