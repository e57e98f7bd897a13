#include "expr/template.h"

#include "base/text.h"
#include "expr/parser.h"

static void end_literal(struct template_builder *builder, const struct scalar *scalar, struct position at)
{
    if (builder->literal.len)
        VEC_ADD(scalar->arena, &builder->parts,
                tree_constant(scalar->arena, value_from_buf(scalar->arena, &builder->literal), at));
}

bool template_take(struct template_builder *builder, const struct scalar *scalar, size_t *offset)
{
    const char *text = scalar->text + *offset;
    if (!parser_at_substitution(scalar, *offset)) {
        buf_putc(&builder->literal, *text);
        *offset += text[0] == '$' && text[1] == '$' ? 2 : 1;
        return true;
    }
    end_literal(builder, scalar, scalar->node->at);
    const struct expr *part = parser_substitution(scalar, offset);
    if (part)
        VEC_ADD(scalar->arena, &builder->parts, part);
    return part != NULL;
}

const struct expr *template_finish(struct template_builder *builder, const struct scalar *scalar, struct position at)
{
    end_literal(builder, scalar, at);
    struct exprs parts = builder->parts;
    builder->parts = (struct exprs){0};
    if (parts.len == 0)
        return tree_constant(scalar->arena, value_text(""), at);
    return parts.len == 1 ? parts.items[0] : tree_new(scalar->arena, EXPR_TEMPLATE, at, parts.items, parts.len);
}

bool template_parts(const struct scalar *scalar, struct exprs *parts)
{
    struct template_builder builder = {0};
    for (size_t offset = 0; offset < scalar->len;)
        if (!template_take(&builder, scalar, &offset))
            return false;
    end_literal(&builder, scalar, scalar->node->at);
    *parts = builder.parts;
    return true;
}

const struct expr *template_compile(const struct scalar *scalar)
{
    if (!memchr(scalar->text, '$', scalar->len))
        return tree_constant(scalar->arena, scalar->node->value, scalar->node->at);
    struct template_builder builder = {0};
    return template_parts(scalar, &builder.parts) ? template_finish(&builder, scalar, scalar->node->at) : NULL;
}

bool template_text_of(struct eval *eval, const struct expr *part, struct value value, struct value *text)
{
    if (eval_scalar_text(eval, value, text))
        return true;
    const char *written = part->kind == EXPR_SUBSTITUTION ? part->written : "this";
    error_at(eval->error, part->at, "%.200s is %s, which cannot be part of a text", written,
             value_kind_name(value.kind));
    if (value.kind == VALUE_NULL)
        error_hint(eval->error, "give it a default: ${name or ''}");
    else if (value.kind == VALUE_LIST && text_ends(written, ".dir}"))
        error_hint(eval->error, "that target has repetitions, or an axis that this one lacks: add it to 'axes', or "
                                "join the items: ${join(name, ',')}");
    else if (value.kind == VALUE_LIST)
        error_hint(eval->error, "join its items: ${join(name, ',')}");
    else
        error_hint(eval->error, "name one of its fields: ${name.field}");
    return false;
}

bool template_eval(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct value few[8], *texts = few;
    if (expr->count > COUNT_OF(few) && !budget_list(eval, expr->count, &texts))
        return false;
    for (size_t i = 0; i < expr->count; i++)
        if (!eval_part(eval, expr->parts[i], &texts[i]) || !template_text_of(eval, expr->parts[i], texts[i], &texts[i]))
            return false;
    return eval_join(eval, texts, expr->count, value_textn("", 0), out);
}
