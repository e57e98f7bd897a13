/* Scripts for bash, in which every value stays literal text. */
#include "base/text.h"
#include "expr/compile.h"
#include "expr/eval.h"
#include "expr/shell_lexer.h"
#include "expr/template.h"

#include <ctype.h>

enum { MOST_SCRIPT = 64 << 20 };

static bool is_made_of(const char *text, const char *punctuation)
{
    for (; *text; text++)
        if (!isalnum((unsigned char)*text) && (unsigned char)*text < 0x80 && !strchr(punctuation, *text))
            return false;
    return true;
}

static bool is_integer(const char *text)
{
    text += *text == '-';
    return *text && !text[strspn(text, "0123456789")];
}

/* Quotes are left out where that is safe, so that the script reads well and {1..$n} works. */
static bool needs_quotes(const struct shell_hole *hole, const char *text)
{
    if (!*text || hole->joins || !is_made_of(text, "_./+:@-") || (hole->in_pattern && !is_integer(text)))
        return true;
    bool may_be_keyword = !text[strspn(text, "abcdefghijklmnopqrstuvwxyz")];
    return may_be_keyword && (!hole->whole_word || shell_is_reserved(text));
}

static void add_in_single(struct buf *out, const char *text)
{
    for (; *text; text++)
        *text == '\'' ? buf_puts(out, "'\\''") : buf_putc(out, *text);
}

static void add_in_double(struct buf *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("$`\"\\", *text))
            buf_putc(out, '\\');
        buf_putc(out, *text);
    }
}

static void add_quoted(struct buf *out, const struct shell_hole *hole, const char *text)
{
    if (hole->place == SHELL_DOUBLE) {
        buf_puts(out, hole->joins ? "\"\"" : "");
        add_in_double(out, text);
    } else if (hole->place == SHELL_ESCAPES) {
        /* Leaves the $'...' for a while, so that an escape before the value cannot take its first digits. */
        buf_puts(out, "''");
        add_in_single(out, text);
        buf_puts(out, "'$'");
    } else {
        const char *quote = hole->place == SHELL_BARE && needs_quotes(hole, text) ? "'" : "";
        buf_puts(out, quote);
        add_in_single(out, text);
        buf_puts(out, quote);
    }
}

static bool refuse_value(struct eval *eval, const struct expr *part, const struct shell_hole *hole, const char *text)
{
    error_at(eval->error, part->at, "%.200s is '%.200s', which cannot be kept as literal text %s", part->written, text,
             hole->where);
    error_hint(eval->error, "put it in a shell variable first (v=%.200s) and write $$v here", part->written);
    if (hole->place == SHELL_NUMBER)
        error_hint(eval->error, "only an integer can go there");
    return false;
}

static bool add_text(struct eval *eval, const struct expr *part, const struct shell_hole *hole, struct value text,
                     struct buf *out)
{
    if (memchr(text.text, '\0', text.len))
        return FAIL_AT(eval->error, part->at, "%.200s holds a NUL, which a script cannot", part->written);
    if (out->len + text.len > MOST_SCRIPT)
        return FAIL_AT(eval->error, part->at, "the script would be too long: the limit is 64 MiB");
    /* An empty value could join what is on its two sides, except in the text of a here-document. */
    bool plain = is_made_of(text.text, "_./+:@%,=-") && (text.len || hole->document);
    if ((hole->place == SHELL_NUMBER && !is_integer(text.text)) || (hole->place == SHELL_PLAIN && !plain))
        return refuse_value(eval, part, hole, text.text);
    add_quoted(out, hole, text.text);
    return true;
}

static bool add_value(struct eval *eval, const struct expr *part, const struct shell_hole *hole, struct buf *out)
{
    struct value value;
    if (!eval_part(eval, part, &value))
        return false;
    if (!hole->whole_word || (value.kind != VALUE_LIST && value.kind != VALUE_NULL))
        return template_text_of(eval, part, value, &value) && add_text(eval, part, hole, value, out);
    struct values words = {0};
    if (!words_add(eval, value, &words))
        return FAIL_LOCATED(eval->error, part->at);
    /* Keeps apart the operators on either side. */
    if (words.len == 0 && out->len && !isspace((unsigned char)out->data[out->len - 1]))
        buf_putc(out, ' ');
    for (size_t i = 0; i < words.len; i++) {
        buf_puts(out, i ? " " : "");
        if (!add_text(eval, part, hole, words.items[i], out))
            return false;
    }
    return true;
}

/* A value that went into a here-document, and where it starts in the script. */
struct placed {
    const struct expr *part;
    const struct shell_document *document;
    size_t offset;
};

static bool ends_document(const struct buf *script, const struct placed *placed)
{
    const char *line = script->data + placed->offset;
    while (line > script->data + 1 && (line[-1] != '\n' || (line[-2] == '\\' && !placed->document->quoted)))
        line--;
    /* The backslash before a line end may have been an escaped one. */
    for (;;) {
        const char *next = line;
        enum shell_line kind = shell_document_line(placed->document, &next, script->data + script->len);
        if (next > script->data + placed->offset || next == script->data + script->len)
            return kind != SHELL_LINE_TEXT;
        line = next;
    }
}

static bool write_script(struct eval *eval, const struct expr *expr, struct buf *out)
{
    VEC(struct placed) in_documents = {0};
    const struct shell_hole *hole = expr->holes;
    for (size_t i = 0; i < expr->count; i++) {
        const struct expr *part = expr->parts[i];
        if (part->kind == EXPR_CONSTANT) {
            buf_add(out, part->value.text, part->value.len);
            continue;
        }
        if (hole->document)
            VEC_ADD(eval->arena, &in_documents, (struct placed){part, hole->document, out->len});
        if (!add_value(eval, part, hole++, out))
            return false;
    }
    VEC_EACH (placed, &in_documents)
        if (ends_document(out, placed))
            return FAIL_AT(eval->error, placed->part->at, "the value of %.200s would end the here-document '%.200s'",
                           placed->part->written, placed->document->delimiter);
    return true;
}

bool script_eval(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct buf script = {0};
    bool ok = write_script(eval, expr, &script) && budget_copy_text(eval, buf_text(&script), script.len, out);
    buf_release(&script);
    return ok;
}

static struct shell_scan find_holes(struct arena *arena, const struct exprs *parts)
{
    struct buf outline = {0};
    VEC_EACH (part, parts)
        (*part)->kind == EXPR_CONSTANT ? buf_puts(&outline, (*part)->value.text) : buf_putc(&outline, '\0');
    struct shell_scan scan = shell_scan(arena, buf_text(&outline), outline.len);
    buf_release(&outline);
    return scan;
}

static const struct expr *compile_text(const struct scalar *scalar)
{
    struct exprs parts = {0};
    if (strlen(scalar->text) != scalar->len) {
        error_at(scalar->error, scalar_position(scalar, strlen(scalar->text)), "a script cannot hold a NUL");
        return NULL;
    }
    if (!template_parts(scalar, &parts))
        return NULL;
    if (tree_all_constant(parts.items, parts.len))
        return tree_constant(scalar->arena, parts.len ? parts.items[0]->value : value_text(""), scalar->node->at);
    struct expr *script = tree_new(scalar->arena, EXPR_SCRIPT, scalar->node->at, parts.items, parts.len);
    const struct shell_hole *hole = script->holes = find_holes(scalar->arena, &parts).holes.items;
    VEC_EACH (part, &parts) {
        if ((*part)->kind == EXPR_CONSTANT || hole++->place != SHELL_NEVER)
            continue;
        error_at(scalar->error, (*part)->at, "%.200s cannot be kept as literal text %s", (*part)->written,
                 hole[-1].where);
        error_hint(scalar->error, "the shell's own variables are written $$name or $${name}");
        return NULL;
    }
    return script;
}

const struct expr *expr_compile_script(struct arena *arena, const struct node *node, struct error *error)
{
    if (compile_is_if_form(node))
        return compile_if_form(arena, node, expr_compile_script, error);
    if (node->value.kind == VALUE_LIST || node->value.kind == VALUE_MAP) {
        error_at(error, node->at, "a script must be text, not %s", value_kind_name(node->value.kind));
        error_hint(error, "a script of several lines is written 'shell: |'; a list of words goes under 'run'");
        return NULL;
    }
    if (node->value.kind == VALUE_NULL)
        return tree_constant(arena, node->value, node->at);
    if (node->value.kind != VALUE_TEXT)
        return tree_constant(arena, value_text(value_string(arena, node->value)), node->at);
    struct scalar scalar = scalar_of(arena, node, error);
    return compile_text(&scalar);
}

void expr_script_words(struct arena *arena, const char *script, struct strings *words, const char **program)
{
    struct shell_scan scan = shell_scan(arena, script, strlen(script));
    VEC_EACH (word, &scan.words)
        VEC_ADD(arena, words, *word);
    *program = scan.program;
}
