#include "sql/guard.h"

#include "base/hash.h"
#include "sql/functions.h"
#include "sql/tokens.h"
#include "sql/value.h"

#define ARITHMETIC "+ - * / % & | << >>"
#define ORDERINGS "< <= > >= between"
#define JOINERS "|| -> ->>" /* take text, and bind tighter than all others */
#define COMPOUNDS "union intersect except"
#define COMPUTING "abs round sign sqrt exp ln log log2 log10 pow power mod ceil ceiling floor trunc"
#define RESERVED \
    "select distinct all from join on where by having limit values as and or not is in between escape when then else"

enum { SHOWN_BYTES = 60 };

/* The operands of one comparison, min() or max() must be all numbers or all text. */
struct sql_ordering {
    bool met_number;
    const char *text, *holder; /* the first text that was met, and the operand that gave it */
};

struct operand {
    const char *shown;
    bool computed;
    struct sql_ordering *ordering;
};

struct token_role {
    bool awaited;    /* an operand may start here */
    bool is_spared;  /* but is to get no guard */
    size_t partner;  /* of an opening bracket or CASE, what closes it */
    size_t within;   /* the innermost opening bracket or CASE, or SIZE_MAX */
    size_t compares; /* of an ordering's operator, itself; of the AND of a BETWEEN, that BETWEEN; else 0 */
    /* Of an ordering's operator, one for each place of a row value; of a call's opening bracket, one. */
    VEC(struct sql_ordering *) orderings;
    /* What the rewriting puts before the token, in its place, and after it. */
    const char *before, *instead, *after;
};

struct sql_guards {
    struct arena *arena;
    sqlite3 *database;
    const char *sql;
    struct sql_tokens tokens;
    struct token_role *roles; /* for each token */
    VEC(struct operand) operands;
    const char *by_size; /* what follows text that is put in order */
    bool *stopped;
    struct error *error;
};

static bool is(const struct sql_guards *guards, size_t at, const char *choices)
{
    return sql_token_is(&guards->tokens, at, choices);
}

/* Most keywords can also name a column, as in `end - start`. Only their place tells which is meant. */
static bool awaits_operand(const struct sql_guards *guards, size_t at)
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

static void assign_roles(struct sql_guards *guards)
{
    struct token_role *roles = guards->roles = ARENA_ARRAY(guards->arena, struct token_role, guards->tokens.len);
    size_t open = SIZE_MAX;
    for (size_t at = 0; at < guards->tokens.len; at++) {
        roles[at] = (struct token_role){
            .awaited = at && awaits_operand(guards, at - 1), .partner = at, .within = open, .before = "", .after = ""};
        bool ends_case = is(guards, at, "end") && !roles[at].awaited && !is(guards, at - 1, ".");
        if (is(guards, at, "( case")) {
            open = at;
        } else if (is(guards, open, "(") ? is(guards, at, ")") : is(guards, open, "case") && ends_case) {
            roles[open].partner = at;
            open = roles[open].within;
        }
    }
}

/* The next token at the same depth. */
static size_t step_over(const struct sql_guards *guards, size_t at)
{
    return guards->roles[at].partner + 1;
}

static void find_comparisons(struct sql_guards *guards)
{
    for (size_t at = 0; at < guards->tokens.len; at++) {
        size_t next = at;
        while (is(guards, at, "between") && next < guards->tokens.len && !is(guards, next, "and"))
            next = step_over(guards, next);
        if (is(guards, at, ORDERINGS) && next < guards->tokens.len)
            guards->roles[at].compares = guards->roles[next].compares = at;
    }
}

/* The bounds of a window's frame must stay constants. */
static void find_frames(struct sql_guards *guards)
{
    for (size_t at = 0; at < guards->tokens.len; at++) {
        size_t open = guards->roles[at].within, start = at;
        if (!is(guards, at, "preceding following row") || guards->roles[at].awaited || !is(guards, open, "(") ||
            is(guards, open + 1, "select with"))
            continue;
        while (start > open && !is(guards, start, "rows range groups"))
            start--;
        while (start > open && start < guards->roles[open].partner)
            guards->roles[start++].is_spared = true;
    }
}

static bool is_row_value(const struct sql_guards *guards, size_t open)
{
    if (!is(guards, open, "(") || is(guards, open + 1, "with values"))
        return false;
    for (size_t at = open + 1; at < guards->roles[open].partner && !is(guards, at, "from where group order limit");
         at = step_over(guards, at))
        if (is(guards, at, ","))
            return true;
    return false;
}

static bool starts_operand(const struct sql_guards *guards, size_t at)
{
    bool mark = guards->tokens.items[at].kind == SQL_MARK;
    return guards->roles[at].awaited && !guards->roles[at].is_spared && !is(guards, at - 1, "in") &&
           !is_row_value(guards, at) && (mark ? is(guards, at, "(") : !is(guards, at, RESERVED " null true false"));
}

/* A literal, a name, a call, a CASE or something in brackets. */
static size_t atom_end(const struct sql_guards *guards, size_t at)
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

/* An operand is an atom, with those that a JOINER or COLLATE ties to it. */
static size_t operand_end(const struct sql_guards *guards, size_t at)
{
    at = atom_end(guards, at);
    while (is(guards, at + 1, JOINERS " collate") && at + 2 < guards->tokens.len) {
        for (at += 2; is(guards, at, "+ - ~") && at + 1 < guards->tokens.len;)
            at++;
        at = atom_end(guards, at);
    }
    return at;
}

/* The operator of the ordering that has these tokens on one side, or 0. */
static size_t comparison_around(const struct sql_guards *guards, size_t before, size_t after)
{
    after += is(guards, after, "not");
    if (guards->roles[before].compares)
        return guards->roles[before].compares;
    return is(guards, after, ORDERINGS) ? guards->roles[after].compares : 0;
}

static struct sql_ordering *ordering_at(const struct sql_guards *guards, size_t token, size_t place)
{
    struct token_role *role = &guards->roles[token];
    while (role->orderings.len <= place)
        VEC_ADD(guards->arena, &role->orderings, ARENA_NEW(guards->arena, struct sql_ordering));
    return role->orderings.items[place];
}

/* For a whole item between the brackets that open here. */
static struct sql_ordering *ordering_of_item(const struct sql_guards *guards, size_t open, size_t first)
{
    if (is(guards, open - 1, "min max"))
        return ordering_at(guards, open, 0);
    size_t comparison = guards->roles[open].awaited ? comparison_around(guards, open - 1, step_over(guards, open)) : 0;
    size_t place = 0;
    if (!comparison || !is_row_value(guards, open))
        return NULL;
    for (size_t at = open + 1; at < first; at = step_over(guards, at))
        place += is(guards, at, ",");
    return ordering_at(guards, comparison, place);
}

/* Parts are wrapped from the outside in. */
static void wrap(const struct sql_guards *guards, size_t first, size_t last, const char *open, const char *collation)
{
    const char **before = &guards->roles[first].before, **after = &guards->roles[last].after;
    *before = arena_printf(guards->arena, "%s%s", *before, open);
    *after = arena_printf(guards->arena, ")%s%s", collation, *after);
}

static const char *text_of(const struct sql_guards *guards, size_t first, size_t last)
{
    const struct sql_token *tokens = guards->tokens.items;
    return arena_strndup(guards->arena, tokens[first].text,
                         (size_t)(tokens[last].text - tokens[first].text) + tokens[last].len);
}

static void add_operand(struct sql_guards *guards, size_t first)
{
    size_t last = operand_end(guards, first), before = first - 1, after = last + 1;
    struct operand operand = {.computed = is(guards, after, ARITHMETIC)};
    for (; is(guards, before, "+ - ~") && guards->roles[before].awaited; before--)
        operand.computed |= !is(guards, before, "+");
    if (is(guards, before, JOINERS))
        return;
    size_t open = guards->roles[first].within, comparison = comparison_around(guards, before, after);
    bool is_item = is(guards, open, "(") && is(guards, before, "( , distinct") && is(guards, after, ", )");
    operand.computed |= is(guards, before, ARITHMETIC) || (is_item && is(guards, open - 1, COMPUTING));
    if (comparison)
        operand.ordering = ordering_at(guards, comparison, 0);
    else if (is_item)
        operand.ordering = ordering_of_item(guards, open, first);
    if (!operand.computed && !operand.ordering)
        return;
    operand.shown = text_of(guards, first, last);
    wrap(guards, first, last, arena_printf(guards->arena, " xbench_guard(%zu, ", guards->operands.len),
         operand.computed ? "" : guards->by_size);
    VEC_ADD(guards->arena, &guards->operands, operand);
}

/* A hash of what SQLite compiles the query to, with this text in place of these tokens; or 0 if it does not compile. */
static uint64_t hash_program(const struct sql_guards *guards, size_t first, size_t last, const char *text)
{
    const struct sql_token *tokens = guards->tokens.items;
    struct buf sql = {0}, program = {0};
    sqlite3_stmt *statement = NULL;
    buf_printf(&sql, "EXPLAIN %.*s %s %s", (int)(tokens[first].text - guards->sql), guards->sql, text,
               tokens[last].text + tokens[last].len);
    sqlite3_prepare_v2(guards->database, buf_text(&sql), -1, &statement, NULL);
    while (statement && sqlite3_step(statement) == SQLITE_ROW)
        for (int i = 0; i < sqlite3_column_count(statement); i++)
            value_print(&program, sql_value_read(sqlite3_column_value(statement, i)));
    uint64_t hash = statement ? hash_short(program.data, program.len) : 0;
    sqlite3_finalize(statement);
    buf_release(&sql);
    buf_release(&program);
    return hash;
}

/* In the ORDER BY of a UNION, a term computes nothing: it picks the column that has a like expression, and would no
 * longer find that once it has guards. So it gives way to the column's number, the one that compiles the same. */
static bool number_term(const struct sql_guards *guards, size_t first, size_t last)
{
    last -= is(guards, last - 1, "collate") ? 2 : 0;
    uint64_t wanted = hash_program(guards, first, last, text_of(guards, first, last)), found = 1;
    for (int column = 1; found && column <= sqlite3_limit(guards->database, SQLITE_LIMIT_COLUMN, -1); column++) {
        const char *number = arena_printf(guards->arena, " %d ", column);
        if ((found = hash_program(guards, first, last, number)) != wanted)
            continue;
        const char *by_size = arena_printf(guards->arena, "%s%s", number, guards->by_size);
        for (size_t at = first; at <= last; at++) {
            guards->roles[at].instead = "";
            guards->roles[at].is_spared = true;
        }
        /* A recursive UNION takes no collation. */
        guards->roles[first].instead = hash_program(guards, first, last, by_size) ? by_size : number;
        return true;
    }
    return false;
}

/* `at` is the BY of an ORDER BY. */
static void add_order_terms(const struct sql_guards *guards, size_t at)
{
    const char *ends = ", ) ; limit rows range groups";
    bool is_compound = false;
    for (size_t i = guards->roles[at].within + 1; i < at; i = step_over(guards, i))
        is_compound |= is(guards, i, COMPOUNDS);
    do {
        size_t first = ++at, last = 0;
        for (; at < guards->tokens.len; at = step_over(guards, at)) {
            bool is_name = guards->roles[at].awaited || is(guards, at - 1, ".");
            if (!last && !is_name && is(guards, at, "asc desc nulls"))
                last = at - 1;
            if (is(guards, at, ", ) ;") || ((!is_name || last) && is(guards, at, ends)))
                break;
        }
        last = last ? last : at - 1;
        if (!is_compound || !number_term(guards, first, last))
            wrap(guards, first, last, "(", guards->by_size);
    } while (is(guards, at, ","));
}

static bool ends_column(const struct sql_guards *guards, size_t at)
{
    if (at >= guards->tokens.len || is(guards, at, ", ) where group having order limit " COMPOUNDS))
        return true;
    return is(guards, at, "from") ? !is(guards, at - 1, "distinct")
                                  : is(guards, at, "window") && is(guards, at + 2, "as");
}

static bool is_alias(const struct sql_guards *guards, size_t at)
{
    return is(guards, at - 1, "as") ||
           !(guards->roles[at].awaited || is(guards, at - 1, ". over collate") || is(guards, at, ") isnull notnull") ||
             is(guards, guards->roles[at].within, "case"));
}

/* A subquery's column without a name is called by its text, as "max(x)" is, and guards must not change that. `at` is
 * the SELECT. */
static void keep_column_names(const struct sql_guards *guards, size_t at)
{
    at += is(guards, at + 1, "distinct all");
    do {
        size_t first = ++at;
        bool is_changed = false;
        while (!ends_column(guards, at))
            at = step_over(guards, at);
        for (size_t i = first; i < at; i++)
            is_changed |= *guards->roles[i].after || guards->roles[i].instead;
        if (!is_changed || is_alias(guards, at - 1))
            continue;
        char *named = sqlite3_mprintf("%s AS \"%w\" ", guards->roles[at - 1].after, text_of(guards, first, at - 1));
        if (!named)
            out_of_memory();
        guards->roles[at - 1].after = arena_strdup(guards->arena, named);
        sqlite3_free(named);
    } while (is(guards, at, ","));
}

static const char *rewrite(const struct sql_guards *guards)
{
    struct buf out = {0};
    const char *end = guards->sql;
    for (size_t at = 0; at < guards->tokens.len; at++) {
        const struct sql_token *token = &guards->tokens.items[at];
        const struct token_role *role = &guards->roles[at];
        buf_printf(&out, "%.*s%s%s%s", (int)(token->text - end), end, role->before,
                   role->instead ? role->instead : text_of(guards, at, at), role->after);
        end = token->text + token->len;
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
    error_set(error, "SQL: cannot %s the text '%.*s' in %.*s", doing, SHOWN_BYTES, text, SHOWN_BYTES, holder);
    error_hint(error, "leave such rows out first, with typeof(x) != 'text', or read a unit with convert(x, 'ms')");
    return false;
}

static bool admit(const struct sql_guards *guards, const struct operand *operand, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    if (text && operand->computed && !reads_as_number(value))
        return refuse(guards->error, "compute with", text, operand->shown);
    struct sql_ordering *ordering = operand->ordering;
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
    const struct sql_guards *guards = sqlite3_user_data(context);
    size_t number = (size_t)sqlite3_value_int64(arguments[0]);
    if (number >= guards->operands.len || admit(guards, &guards->operands.items[number], arguments[1])) {
        sqlite3_result_value(context, arguments[1]);
        return;
    }
    *guards->stopped = true;
    sqlite3_result_error_code(context, SQLITE_MISMATCH);
}

bool sql_guard_prepare(struct arena *arena, sqlite3 *database, const char *sql, sqlite3_stmt **statement, bool *stopped,
                       struct error *error)
{
    struct sql_guards *guards = ARENA_NEW(arena, struct sql_guards);
    *guards = (struct sql_guards){arena,
                                  database,
                                  sql,
                                  sql_tokens_cut(arena, sql),
                                  .by_size = " COLLATE " SQL_BY_SIZE " ",
                                  .stopped = stopped,
                                  .error = error};
    assign_roles(guards);
    find_comparisons(guards);
    find_frames(guards);
    for (size_t at = 0; at < guards->tokens.len; at++)
        if (is(guards, at, "collate"))
            guards->by_size = "";
    for (size_t at = 0; at < guards->tokens.len; at++) {
        if (is(guards, at, "by") && is(guards, at - 1, "order"))
            add_order_terms(guards, at);
        else if (starts_operand(guards, at))
            add_operand(guards, at);
    }
    for (size_t at = 0; at < guards->tokens.len; at++)
        if (is(guards, at, "select") && guards->roles[at].within != SIZE_MAX)
            keep_column_names(guards, at);
    if (sqlite3_create_function(database, "xbench_guard", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, guards, call_guard,
                                NULL, NULL) != SQLITE_OK)
        out_of_memory();
    if (sqlite3_prepare_v2(database, rewrite(guards), -1, statement, NULL) == SQLITE_OK)
        return true;
    error_set(error, "SQL: this query cannot be checked for text among its numbers: %.200s", sqlite3_errmsg(database));
    error_hint(error, "move a part of it into a WITH");
    return false;
}
