#include "sql/guard.h"

#include "sql/tokens.h"

#define ARITHMETIC "+ - * / % & | << >>"
#define ORDERINGS "< <= > >= between"
#define JOINERS "|| -> ->>" /* take text, and bind tighter than all others */
#define RESERVED \
    "select distinct all from join on where by having limit values as and or not is in between escape when then else"

enum { SHOWN_BYTES = 60 };

/* The operands of one comparison, min() or max() must be all numbers or all text. */
struct ordering {
    bool met_number;
    const char *text, *holder; /* the first text that was met, and the operand that gave it */
};

struct operand {
    size_t first, last; /* tokens */
    const char *shown;
    bool computed;
    struct ordering *ordering;
};

struct role {
    bool awaited;             /* an operand may start here */
    size_t partner;           /* of an opening bracket or CASE, what closes it */
    size_t within;            /* the innermost opening bracket or CASE, or SIZE_MAX */
    struct ordering ordering; /* of a comparison's operator, or a call's opening bracket */
    size_t calls_ending;
};

struct guards {
    struct arena *arena;
    struct sql_tokens tokens;
    struct role *roles; /* for each token */
    VEC(struct operand) operands;
    bool *stopped;
    struct error *error;
};

static bool is(const struct guards *guards, size_t at, const char *choices)
{
    return sql_token_is(&guards->tokens, at, choices);
}

/* Most keywords can also name a column, as in `end - start`. Only their place tells which is meant. */
static bool awaits_operand(const struct guards *guards, size_t at)
{
    enum sql_token_kind kind = guards->tokens.items[at].kind;
    if (kind == SQL_MARK)
        return !is(guards, at, ") .");
    if (kind != SQL_WORD || is(guards, at - 1, ". over collate"))
        return false;
    if (is(guards, at, RESERVED " case"))
        return true;
    return !guards->roles[at].awaited && !is(guards, at, "end isnull notnull over filter collate");
}

static void assign_roles(struct guards *guards)
{
    struct role *roles = guards->roles = ARENA_ARRAY(guards->arena, struct role, guards->tokens.len);
    size_t open = SIZE_MAX;
    for (size_t at = 0; at < guards->tokens.len; at++) {
        roles[at] = (struct role){.awaited = at && awaits_operand(guards, at - 1), .partner = at, .within = open};
        bool ends_case = is(guards, at, "end") && !roles[at].awaited && !is(guards, at - 1, ".");
        if (is(guards, at, "( case")) {
            open = at;
        } else if (is(guards, open, "(") ? is(guards, at, ")") : is(guards, open, "case") && ends_case) {
            roles[open].partner = at;
            open = roles[open].within;
        }
    }
}

static bool is_row_value(const struct guards *guards, size_t open)
{
    if (!is(guards, open, "(") || is(guards, open + 1, "select with values"))
        return false;
    for (size_t at = open + 1; at < guards->roles[open].partner; at = guards->roles[at].partner + 1)
        if (is(guards, at, ","))
            return true;
    return false;
}

static bool starts_operand(const struct guards *guards, size_t at)
{
    bool mark = guards->tokens.items[at].kind == SQL_MARK;
    return guards->roles[at].awaited && !is(guards, at - 1, "in") && !is_row_value(guards, at) &&
           (mark ? is(guards, at, "(") : !is(guards, at, RESERVED " null true false"));
}

/* An operand is a literal, a name, a call, a CASE or something in brackets. */
static size_t operand_end(const struct guards *guards, size_t at)
{
    if (is(guards, at, "( case"))
        return guards->roles[at].partner;
    while (is(guards, at + 1, ".") && at + 2 < guards->tokens.len)
        at += 2;
    if (!is(guards, at + 1, "("))
        return at;
    at = guards->roles[at + 1].partner;
    while (is(guards, at + 1, "filter over") && at + 2 < guards->tokens.len)
        at = guards->roles[at + 2].partner;
    return at;
}

static void add_operand(struct guards *guards, size_t first)
{
    size_t last = operand_end(guards, first), before = first - 1, after = last + 1;
    if (is(guards, before, JOINERS) || is(guards, after, JOINERS " collate"))
        return;
    struct operand operand = {first, last, .computed = is(guards, after, ARITHMETIC)};
    for (; is(guards, before, "+ -") && guards->roles[before].awaited; before--)
        operand.computed |= is(guards, before, "-");
    size_t open = guards->roles[first].within;
    bool argument = is(guards, open, "(") && is(guards, before, "( ,") && is(guards, after, ", )");
    operand.computed |= is(guards, before, ARITHMETIC) || (argument && is(guards, open - 1, "abs round"));
    after += is(guards, after, "not");
    if (is(guards, before, ORDERINGS) || is(guards, after, ORDERINGS))
        operand.ordering = &guards->roles[is(guards, before, ORDERINGS) ? before : after].ordering;
    else if (argument && is(guards, open - 1, "min max"))
        operand.ordering = &guards->roles[open].ordering;
    if (!operand.computed && !operand.ordering)
        return;
    const struct sql_token *tokens = guards->tokens.items;
    size_t len = (size_t)(tokens[last].text - tokens[first].text) + tokens[last].len;
    operand.shown = arena_strndup(guards->arena, tokens[first].text, len < SHOWN_BYTES ? len : SHOWN_BYTES);
    VEC_ADD(guards->arena, &guards->operands, operand);
    guards->roles[last].calls_ending++;
}

static const char *rewrite(const struct guards *guards, const char *sql)
{
    struct buf out = {0};
    size_t next = 0;
    for (size_t at = 0; at < guards->tokens.len; at++) {
        const struct sql_token *token = &guards->tokens.items[at];
        buf_add(&out, sql, (size_t)(token->text - sql));
        if (next < guards->operands.len && guards->operands.items[next].first == at)
            buf_printf(&out, " xbench_guard(%zu, ", next++);
        buf_add(&out, token->text, token->len);
        for (size_t i = 0; i < guards->roles[at].calls_ending; i++)
            buf_putc(&out, ')');
        sql = token->text + token->len;
    }
    return buf_finish(&out, guards->arena);
}

static bool reads_as_number(sqlite3_value *text)
{
    sqlite3_value *copy = sqlite3_value_dup(text);
    if (!copy)
        out_of_memory();
    bool number = sqlite3_value_numeric_type(copy) != SQLITE_TEXT;
    sqlite3_value_free(copy);
    return number;
}

static bool refuse(struct error *error, const char *doing, const char *text, const char *holder)
{
    if (*holder == '\'') {
        error_set(error, "SQL: cannot %s the text '%.*s'", doing, SHOWN_BYTES, text);
        error_hint(error, "a column's name goes in double quotes, and a number in none");
        return false;
    }
    error_set(error, "SQL: cannot %s the text '%.*s' in %s", doing, SHOWN_BYTES, text, holder);
    error_hint(error, "leave such rows out first, with typeof(x) != 'text', or convert with capture() or CAST");
    return false;
}

static bool admit(const struct guards *guards, const struct operand *operand, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    if (text && operand->computed && !reads_as_number(value))
        return refuse(guards->error, "compute with", text, operand->shown);
    struct ordering *ordering = operand->ordering;
    if (!ordering || type == SQLITE_NULL)
        return true;
    if (!text || operand->computed) {
        ordering->met_number = true;
    } else if (!ordering->text) {
        ordering->text = arena_printf(guards->arena, "%.*s", SHOWN_BYTES, text);
        ordering->holder = operand->shown;
    }
    return !ordering->met_number || !ordering->text ||
           refuse(guards->error, "compare a number with", ordering->text, ordering->holder);
}

static void call_guard(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct guards *guards = sqlite3_user_data(context);
    size_t number = (size_t)sqlite3_value_int64(arguments[0]);
    if (number >= guards->operands.len || admit(guards, &guards->operands.items[number], arguments[1])) {
        sqlite3_result_value(context, arguments[1]);
        return;
    }
    *guards->stopped = true;
    sqlite3_result_error_code(context, SQLITE_MISMATCH);
}

sqlite3_stmt *sql_guard_prepare(struct arena *arena, sqlite3 *database, const char *sql, bool *stopped,
                                struct error *error)
{
    struct guards *guards = ARENA_NEW(arena, struct guards);
    *guards = (struct guards){arena, sql_tokens_cut(arena, sql), .stopped = stopped, .error = error};
    *stopped = false;
    assign_roles(guards);
    for (size_t at = 0; at < guards->tokens.len; at++)
        if (starts_operand(guards, at))
            add_operand(guards, at);
    if (!guards->operands.len)
        return NULL;
    if (sqlite3_create_function(database, "xbench_guard", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, guards, call_guard,
                                NULL, NULL) != SQLITE_OK)
        out_of_memory();
    /* This fails, leaving NULL, for a query that uses an expression as a name: in the ORDER BY of a UNION, say. */
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, rewrite(guards, sql), -1, &statement, NULL);
    return statement;
}
