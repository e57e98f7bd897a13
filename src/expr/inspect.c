/* What can be told of an expression without evaluating it. */
#include "expr/functions.h"
#include "expr/tree.h"

struct bound {
    const struct strings *names;
    const struct bound *outer;
};

struct name_collector {
    struct arena *arena;
    struct name_uses *uses;
};

/* `passed` says that a whole substitution here only passes its value on, and is to be left out. */
static void collect(const struct name_collector *collector, const struct expr *expr, const struct bound *bound,
                    bool passed);

static void collect_name(const struct name_collector *collector, const struct name_use *use, const struct bound *bound)
{
    for (; bound; bound = bound->outer)
        if (strings_contain(bound->names, use->name))
            return;
    VEC_ADD(collector->arena, collector->uses, *use);
}

static void collect_clauses(const struct name_collector *collector, const struct expr *const *parts, size_t count,
                            const struct bound *bound, bool passed)
{
    const struct expr *clause = parts[0];
    if (count == 1) {
        collect(collector, clause, bound, passed);
        return;
    }
    struct bound inner = {&clause->names, bound};
    collect(collector, clause, clause->kind == EXPR_LET ? &inner : bound, false);
    collect_clauses(collector, parts + 1, count - 1, clause->kind == EXPR_FILTER ? bound : &inner, passed);
}

static void collect(const struct name_collector *collector, const struct expr *expr, const struct bound *bound,
                    bool passed)
{
    if (expr->kind == EXPR_NAME)
        collect_name(collector, &expr->use, bound);
    else if (expr->kind == EXPR_LOOPS)
        collect_clauses(collector, expr->parts, expr->count, bound, passed);
    else if (!(passed && expr->kind == EXPR_SUBSTITUTION && expr->parts[0]->kind == EXPR_NAME))
        for (size_t i = 0; i < expr->count; i++)
            collect(collector, expr->parts[i], bound, passed);
}

static int compare_places(const void *a, const void *b)
{
    struct position x = ((const struct name_use *)a)->at, y = ((const struct name_use *)b)->at;
    return x.line != y.line ? (x.line > y.line) - (x.line < y.line) : (x.column > y.column) - (x.column < y.column);
}

/* The tree has `a if c else b` and comprehensions in the order of their evaluation. An insertion sort is stable, and
 * little is out of place. */
static void sort_as_written(struct name_use *uses, size_t count)
{
    enum { FURTHEST_MOVE = 1000 };
    for (size_t i = 1; i < count; i++) {
        struct name_use use = uses[i];
        size_t to = i;
        for (; to && i - to < FURTHEST_MOVE && uses[to - 1].at.source == use.at.source &&
               compare_places(&uses[to - 1], &use) > 0;
             to--)
            uses[to] = uses[to - 1];
        uses[to] = use;
    }
}

static void append_names(const struct expr *expr, struct arena *arena, struct name_uses *uses, bool computed_only)
{
    size_t first = uses->len;
    collect(&(struct name_collector){arena, uses}, expr, NULL, computed_only);
    if (uses->len > first)
        sort_as_written(uses->items + first, uses->len - first);
}

void expr_names(const struct expr *expr, struct arena *arena, struct name_uses *uses)
{
    append_names(expr, arena, uses, false);
}

void expr_computed_names(const struct expr *expr, struct arena *arena, struct name_uses *uses)
{
    append_names(expr, arena, uses, true);
}

static void add_tests(const struct expr *name, const struct expr *other, enum operator_kind op, struct arena *arena,
                      struct name_tests *tests)
{
    bool among = op >= OP_IN, denies = op == OP_UNEQUAL || op == OP_NOT_IN;
    if (name->kind != EXPR_NAME || name->use.field)
        return;
    for (size_t i = 0; among && other->kind == EXPR_LIST && i < other->count; i++)
        add_tests(name, other->parts[i], denies ? OP_UNEQUAL : OP_EQUAL, arena, tests);
    if (other->kind != EXPR_CONSTANT || among != (other->value.kind == VALUE_LIST))
        return;
    for (size_t i = 0; i < (among ? other->value.len : 1); i++)
        VEC_ADD(arena, tests, {name->use.name, among ? other->value.items[i] : other->value, denies, other->at});
}

void expr_name_tests(const struct expr *expr, struct arena *arena, struct name_tests *tests)
{
    /* Loops may hide a name. */
    for (size_t i = 0; i < expr->count && expr->kind != EXPR_LOOPS; i++) {
        expr_name_tests(expr->parts[i], arena, tests);
        enum operator_kind op = i && expr->kind == EXPR_COMPARISON ? expr->operations[i - 1].kind : OP_ADD;
        if (op == OP_EQUAL || op == OP_UNEQUAL || op >= OP_IN)
            add_tests(expr->parts[i - 1], expr->parts[i], op, arena, tests);
        if (op == OP_EQUAL || op == OP_UNEQUAL)
            add_tests(expr->parts[i], expr->parts[i - 1], op, arena, tests);
    }
}

bool expr_reads_files(const struct expr *expr)
{
    if (expr->kind == EXPR_CALL && expr->call.function->reads_files)
        return true;
    for (size_t i = 0; i < expr->count; i++)
        if (expr_reads_files(expr->parts[i]))
            return true;
    return false;
}

static const struct expr *unwrapped(const struct expr *expr)
{
    return expr->kind == EXPR_CONDITION || expr->kind == EXPR_SUBSTITUTION ? unwrapped(expr->parts[0]) : expr;
}

const struct name_use *expr_sole_name(const struct expr *condition)
{
    return unwrapped(condition)->kind == EXPR_NAME ? &unwrapped(condition)->use : NULL;
}

bool expr_gives_boolean(const struct expr *condition)
{
    return unwrapped(condition)->kind == EXPR_COMPARISON || unwrapped(condition)->kind == EXPR_NOT;
}

const struct expr *const *expr_if_form_parts(const struct expr *part)
{
    return part->kind == EXPR_FORM && part->parts[0]->kind == EXPR_CHOICE ? part->parts[0]->parts : NULL;
}

static void describe_text(const char *text, size_t len, struct buf *out)
{
    buf_putc(out, '\'');
    for (size_t i = 0; i < len; i++) {
        if (text[i] == '\'' || text[i] == '\\' || !text[i])
            buf_putc(out, '\\');
        buf_putc(out, text[i] ? text[i] : '0');
    }
    buf_putc(out, '\'');
}

static void describe_key(const char *name, struct buf *out)
{
    describe_text(name, strlen(name), out);
    buf_puts(out, ": ");
}

static void describe_value(struct value value, struct buf *out)
{
    if (value.kind == VALUE_TEXT) {
        describe_text(value.text, value.len, out);
    } else if (value.kind == VALUE_LIST || value.kind == VALUE_MAP) {
        buf_putc(out, value.kind == VALUE_LIST ? '[' : '{');
        for (size_t i = 0; i < value.len; i++) {
            buf_puts(out, i ? ", " : "");
            if (value.kind == VALUE_MAP)
                describe_key(value.fields[i].name, out);
            describe_value(value.kind == VALUE_LIST ? value.items[i] : value.fields[i].value, out);
        }
        buf_putc(out, value.kind == VALUE_LIST ? ']' : '}');
    } else {
        value_print(out, value);
    }
}

/* Kinds that occur only inside a substitution or condition need no label. */
static const char *label_of(enum expr_kind kind)
{
    static const char *const labels[] = {
        [EXPR_LIST] = "list",          [EXPR_MAP] = "mapping",   [EXPR_CHOICE] = "if",
        [EXPR_LOOPS] = "each",         [EXPR_FOR] = "for",       [EXPR_LET] = "let",
        [EXPR_FILTER] = "where",       [EXPR_TEMPLATE] = "text", [EXPR_SERIES] = "series",
        [EXPR_SERIES_ITEMS] = "items", [EXPR_WORDS] = "words",   [EXPR_SCRIPT] = "shell",
    };
    return labels[kind];
}

/* Keys are hashed from this text: a change to it makes kept results stale. */
void expr_describe(const struct expr *expr, struct buf *out)
{
    if (expr->kind == EXPR_CONSTANT) {
        describe_value(expr->value, out);
    } else if (expr->kind == EXPR_SUBSTITUTION || expr->kind == EXPR_CONDITION) {
        buf_puts(out, expr->written);
    } else if (expr->kind == EXPR_FORM) {
        expr_describe(expr->parts[0], out);
    } else {
        buf_printf(out, "%s(", label_of(expr->kind));
        for (size_t i = 0; i < expr->count; i++) {
            buf_puts(out, i ? ", " : "");
            if (expr->kind == EXPR_MAP || expr->kind == EXPR_FOR || expr->kind == EXPR_LET)
                describe_key(expr->names.items[i], out);
            expr_describe(expr->parts[i], out);
        }
        buf_putc(out, ')');
    }
}
