/* Commands that are started without a shell. */
#include "expr/compile.h"
#include "expr/eval.h"
#include "expr/template.h"

static bool is_one_of(char c, const char *choices)
{
    return c && strchr(choices, c);
}

static bool is_blank(char c)
{
    return is_one_of(c, " \t\r\n");
}

static bool refuse_operator(const struct scalar *scalar, size_t offset, size_t len)
{
    error_at(scalar->error, scalar_position(scalar, offset), "'%.*s' needs a shell, and 'run' starts none", (int)len,
             scalar->text + offset);
    error_hint(scalar->error, "write 'shell:' in place of 'run:', or put the word in quotes to pass it on as it is");
    return false;
}

/* What a shell would act on at either end of a word. Inside one, as in --only=a|b, it is taken to be meant as text. */
static bool check_no_operator(const struct scalar *scalar, size_t offset, bool starts_word)
{
    const char *text = scalar->text + offset;
    size_t descriptor = starts_word ? strspn(text, "0123456789") : 0;
    if (starts_word && (is_one_of(text[descriptor], "<>") || is_one_of(*text, "|&;")))
        return refuse_operator(scalar, offset, strspn(text, "0123456789<>|&;"));
    size_t len = is_one_of(text[0], "|&;") ? 1 + (text[1] == text[0]) : 0;
    return !len || (text[len] && !is_blank(text[len])) || refuse_operator(scalar, offset, len);
}

/* Takes a backslash and what it protects. */
static void take_escape(struct template_builder *builder, const struct scalar *scalar, size_t *offset, bool quoted)
{
    const char *next = scalar->text + ++*offset;
    if (*offset == scalar->len || (quoted && !is_one_of(*next, "$`\"\\\n"))) {
        buf_putc(&builder->literal, '\\');
        return;
    }
    if (*next != '\n')
        buf_putc(&builder->literal, *next);
    *offset += next[0] == '$' && next[1] == '$' ? 2 : 1;
}

static bool take_word(struct template_builder *builder, const struct scalar *scalar, size_t *offset)
{
    size_t start = *offset, opened = 0;
    char quote = '\0';
    while (*offset < scalar->len && (quote || !is_blank(scalar->text[*offset]))) {
        char c = scalar->text[*offset];
        if (quote ? c == quote : c == '\'' || c == '"') {
            quote = quote ? '\0' : c;
            opened = (*offset)++;
        } else if (c == '\\' && quote != '\'') {
            take_escape(builder, scalar, offset, quote);
        } else if ((!quote && !check_no_operator(scalar, *offset, *offset == start)) ||
                   !template_take(builder, scalar, offset)) {
            return false;
        }
    }
    return !quote || FAIL_AT(scalar->error, scalar_position(scalar, opened), "this quote is never closed");
}

/* A line that is indented, or starts with an option, goes on with the command. Any other looks like one of its own. */
static bool check_one_command(const struct scalar *scalar, size_t offset, bool continued)
{
    if (continued || scalar->text[offset - 1] != '\n' || scalar->text[offset] == '-')
        return true;
    error_at(scalar->error, scalar_position(scalar, offset),
             "'run' is one command, so this line would only add words to it");
    error_hint(scalar->error,
               "write 'shell:' for several commands; if it is one, indent this line or end the one before with \\");
    return false;
}

static bool check_no_assignment(const struct scalar *scalar, size_t offset)
{
    const char *text = scalar->text + offset;
    int len = (int)strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (!len || text[len] != '=')
        return true;
    error_at(scalar->error, scalar_position(scalar, offset), "'%.*s=' needs a shell, and 'run' starts none", len, text);
    error_hint(scalar->error, "set the variable with the key 'env', as in env: {%.*s: VALUE}", len, text);
    return false;
}

static bool split(const struct scalar *scalar, struct exprs *words)
{
    bool continued = false;
    for (size_t offset = 0; offset < scalar->len;) {
        const char *text = scalar->text + offset;
        if (is_blank(*text) || (text[0] == '\\' && text[1] == '\n')) {
            continued = !is_blank(*text);
            offset += is_blank(*text) ? 1 : 2;
            continue;
        }
        if (words->len ? !check_one_command(scalar, offset, continued) : !check_no_assignment(scalar, offset))
            return false;
        struct template_builder builder = {0};
        struct position at = scalar_position(scalar, offset);
        bool ok = take_word(&builder, scalar, &offset);
        VEC_ADD(scalar->arena, words, template_finish(&builder, scalar, at));
        if (!ok)
            return false;
    }
    return true;
}

bool words_add(struct eval *eval, struct value value, struct values *words)
{
    if (value.kind == VALUE_LIST) {
        for (size_t i = 0; i < value.len; i++)
            if (!words_add(eval, value.items[i], words))
                return false;
        return budget_steps(eval, value.len) && budget_bytes(eval, 0);
    }
    if (value.kind == VALUE_NULL)
        return true;
    if (!eval_scalar_text(eval, value, &value))
        return FAIL(eval->error, "a mapping cannot be a word of a command");
    if (memchr(value.text, '\0', value.len))
        return FAIL(eval->error, "a word of a command cannot hold a NUL");
    if (!budget_steps(eval, value.len / 4) || !budget_reserve(eval, words, 1))
        return false;
    words->items[words->len++] = value;
    return true;
}

bool words_eval(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct values words = {0};
    if (!budget_reserve(eval, &words, expr->count))
        return false;
    for (size_t i = 0; i < expr->count; i++) {
        if (!eval_part(eval, expr->parts[i], out) || !words_add(eval, *out, &words))
            return FAIL_LOCATED(eval->error, expr->parts[i]->at);
    }
    *out = value_list(words.items, words.len);
    return true;
}

static bool compile_words(struct arena *arena, const struct node *node, struct exprs *words, struct error *error)
{
    if (node->value.kind == VALUE_LIST)
        return compile_parts(arena, node, words, error);
    if (node->value.kind == VALUE_TEXT) {
        struct scalar scalar = scalar_of(arena, node, error);
        return split(&scalar, words);
    }
    const struct expr *part = compile_is_if_form(node) ? compile_if_form(arena, node, expr_compile_words, error)
                                                       : expr_compile(arena, node, error);
    if (part)
        VEC_ADD(arena, words, part);
    return part != NULL;
}

/* Finds now what would be wrong in every job. */
static bool check_word(struct eval *eval, const struct expr *part, struct values *constants)
{
    if (part->kind == EXPR_MAP || (part->kind == EXPR_CONSTANT && part->value.kind == VALUE_MAP)) {
        error_at(eval->error, part->at, "a mapping cannot be a word of a command");
        error_hint(eval->error, "quote text that has ': ' in it; a form needs 'if' and 'then', or 'for' and 'yield'");
        return false;
    }
    return part->kind != EXPR_CONSTANT || words_add(eval, part->value, constants) ||
           FAIL_LOCATED(eval->error, part->at);
}

const struct expr *expr_compile_words(struct arena *arena, const struct node *node, struct error *error)
{
    struct eval eval = {.arena = arena, .error = error, .held_before = arena->held};
    struct exprs parts = {0};
    struct values constants = {0};
    if (!compile_words(arena, node, &parts, error))
        return NULL;
    VEC_EACH (part, &parts)
        if (!check_word(&eval, *part, &constants))
            return NULL;
    if (tree_all_constant(parts.items, parts.len))
        return tree_constant(arena, value_list(constants.items, constants.len), node->at);
    return tree_new(arena, EXPR_WORDS, node->at, parts.items, parts.len);
}
