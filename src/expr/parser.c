#include "expr/parser.h"

#include "base/text.h"
#include "expr/functions.h"
#include "expr/lexer.h"

/* After the first fault every token is the end and every result a null constant, so that callers need not check. */
struct expr_parser {
    const struct scalar *scalar;
    struct arena *arena;
    struct token token;
    int nesting;
    bool failed;
};

typedef const struct expr *parse_function(struct expr_parser *parser);

static parse_function parse_expression, parse_or, parse_unary;

static struct position here(const struct expr_parser *parser)
{
    return scalar_position(parser->scalar, parser->token.start);
}

/* For when the error is set. */
static const struct expr *give_up(struct expr_parser *parser)
{
    parser->failed = true;
    parser->token.kind = TOKEN_END;
    return expr_constant(parser->arena, value_null());
}

static const struct expr *refuse(struct expr_parser *parser, struct position at, const char *message, const char *hint)
{
    if (!parser->failed) {
        error_at(parser->scalar->error, at, "%s", message);
        error_hint(parser->scalar->error, "%s", hint);
    }
    return give_up(parser);
}

static void advance(struct expr_parser *parser)
{
    if (!parser->failed && !lexer_next(parser->scalar, parser->token.end, &parser->token))
        give_up(parser);
}

static bool sees(const struct expr_parser *parser, const char *text)
{
    const struct token *token = &parser->token;
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) && token->end - token->start == strlen(text) &&
           text_starts(parser->scalar->text + token->start, text);
}

static bool take(struct expr_parser *parser, const char *text)
{
    if (!sees(parser, text))
        return false;
    advance(parser);
    return true;
}

static const char *token_text(const struct expr_parser *parser)
{
    const struct token *token = &parser->token;
    return arena_strndup(parser->arena, parser->scalar->text + token->start, token->end - token->start);
}

static const char *usual_remedy(const struct expr_parser *parser)
{
    static const char *const remedies[][2] = {
        {"=", "to compare, write ==; functions take no named arguments"},
        {"&&", "write 'and'"},
        {"&", "write 'and'"},
        {"||", "write 'or'"},
        {"|", "write 'or'"},
        {"!", "write 'not'"},
        {"^", "a power is written **"},
        {"<<", "write a * 2 ** b"},
        {">>", "write a // 2 ** b"},
        {"?", "write: a if condition else b"},
        {"{", "a mapping is written in YAML, or as dict([[name, value]])"},
        {":", "for a default write ${a or b}, for a format ${format(a, '.2f')}, for the shell's own ${...} $${...}"},
        {"#", "the shell's own ${...} is written $${...}"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (sees(parser, remedies[i][0]))
            return remedies[i][1];
    return "";
}

static const struct expr *unexpected(struct expr_parser *parser, const char *wanted)
{
    const char *message = parser->token.kind == TOKEN_END
                              ? arena_printf(parser->arena, "expected %s, but the expression ends", wanted)
                              : arena_printf(parser->arena, "expected %s, not '%.60s'", wanted, token_text(parser));
    return refuse(parser, here(parser), message, usual_remedy(parser));
}

static void expect(struct expr_parser *parser, const char *text)
{
    if (!take(parser, text))
        unexpected(parser, arena_printf(parser->arena, "'%s'", text));
}

static const struct expr *too_deep(struct expr_parser *parser)
{
    return refuse(parser, here(parser), "the expression is nested more than 64 deep", "");
}

static const struct expr *nested(struct expr_parser *parser, parse_function *parse)
{
    if (parser->nesting == EXPR_MOST_NESTING)
        return too_deep(parser);
    parser->nesting++;
    const struct expr *expr = parse(parser);
    parser->nesting--;
    return expr;
}

static const char *parse_name(struct expr_parser *parser)
{
    static const char *const keywords[] = {"and", "or", "not", "in", "is", "if", "else", "for"};
    bool is_name = parser->token.kind == TOKEN_WORD;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        is_name = is_name && !sees(parser, keywords[i]);
    if (!is_name)
        unexpected(parser, "a name or a value");
    const char *name = parser->failed ? "" : token_text(parser);
    advance(parser);
    return name;
}

static const struct expr *parse_clause(struct expr_parser *parser)
{
    struct position at = here(parser);
    struct strings names = {0};
    bool is_loop = take(parser, "for");
    if (is_loop) {
        bool bracketed = take(parser, "(");
        do
            VEC_ADD(parser->arena, &names, parse_name(parser));
        while (names.len < EXPR_MOST_NESTING && take(parser, ","));
        if (bracketed)
            expect(parser, ")");
    }
    expect(parser, is_loop ? "in" : "if");
    const struct expr *part = nested(parser, parse_or);
    struct expr *clause = tree_new(parser->arena, is_loop ? EXPR_FOR : EXPR_FILTER, at, &part, 1);
    clause->names = names;
    return clause;
}

static const struct expr *parse_comprehension(struct expr_parser *parser, const struct expr *yield)
{
    struct position at = here(parser);
    struct exprs clauses = {0};
    int nesting = parser->nesting;
    for (; sees(parser, "for") || sees(parser, "if"); parser->nesting += parser->nesting < EXPR_MOST_NESTING)
        VEC_ADD(parser->arena, &clauses, parse_clause(parser));
    parser->nesting = nesting;
    return parser->failed ? yield : tree_loops(parser->arena, at, clauses, yield);
}

enum item_style { ITEMS_PLAIN, ITEMS_WITH_COMMA, ITEMS_COMPREHENSION };

/* Reads up to and including the closing bracket. A comprehension is the only item. */
static enum item_style parse_items(struct expr_parser *parser, const char *closer, struct exprs *items)
{
    enum item_style style = ITEMS_PLAIN;
    while (!sees(parser, closer)) {
        VEC_ADD(parser->arena, items, nested(parser, parse_expression));
        if (items->len == 1 && sees(parser, "for")) {
            items->items[0] = parse_comprehension(parser, items->items[0]);
            style = ITEMS_COMPREHENSION;
            break;
        }
        if (!take(parser, ","))
            break;
        style = ITEMS_WITH_COMMA;
    }
    expect(parser, closer);
    return style;
}

/* A tuple is a list. */
static const struct expr *parse_brackets(struct expr_parser *parser)
{
    struct position at = here(parser);
    bool round = sees(parser, "(");
    struct exprs items = {0};
    advance(parser);
    enum item_style style = parse_items(parser, round ? ")" : "]", &items);
    if (items.len == 1 && (style == ITEMS_COMPREHENSION || (round && style == ITEMS_PLAIN)))
        return items.items[0];
    return tree_new(parser->arena, EXPR_LIST, at, items.items, items.len);
}

static const struct expr *parse_call(struct expr_parser *parser, const char *name, struct position at)
{
    struct exprs arguments = {0};
    parse_items(parser, ")", &arguments);
    struct expr *call = tree_new(parser->arena, EXPR_CALL, at, arguments.items, arguments.len);
    if (parser->failed || !function_bind(parser->arena, name, call, parser->scalar->error))
        return give_up(parser);
    return call;
}

static const struct expr *name_of(struct arena *arena, struct name_use use)
{
    struct expr *expr = tree_new(arena, EXPR_NAME, use.at, NULL, 0);
    expr->use = use;
    return expr;
}

static const struct expr *parse_atom(struct expr_parser *parser)
{
    struct position at = here(parser);
    if (parser->token.kind == TOKEN_LITERAL) {
        const struct expr *literal = tree_constant(parser->arena, parser->token.value, at);
        advance(parser);
        return literal;
    }
    if (sees(parser, "(") || sees(parser, "["))
        return parse_brackets(parser);
    if (take(parser, "${")) {
        const struct expr *inner = nested(parser, parse_expression);
        expect(parser, "}");
        return inner;
    }
    if (take(parser, "true") || take(parser, "True"))
        return tree_constant(parser->arena, value_bool(true), at);
    if (take(parser, "false") || take(parser, "False"))
        return tree_constant(parser->arena, value_bool(false), at);
    if (take(parser, "null") || take(parser, "None"))
        return tree_constant(parser->arena, value_null(), at);
    take(parser, "$");
    const char *name = parse_name(parser);
    return take(parser, "(") ? parse_call(parser, name, at) : name_of(parser->arena, (struct name_use){name, NULL, at});
}

static const struct expr *index_of(struct expr_parser *parser, const struct expr *subject, const struct expr *index)
{
    bool is_field = index->kind == EXPR_CONSTANT && index->value.kind == VALUE_TEXT &&
                    strlen(index->value.text) == index->value.len;
    if (is_field && subject->kind == EXPR_NAME && !subject->use.field)
        return name_of(parser->arena, (struct name_use){subject->use.name, index->value.text, subject->at});
    return tree_new(parser->arena, EXPR_INDEX, index->at, (const struct expr *[]){subject, index}, 2);
}

static const struct expr *parse_field(struct expr_parser *parser, const struct expr *subject)
{
    struct position at = here(parser);
    if (parser->token.kind != TOKEN_WORD)
        return unexpected(parser, "the name of a field");
    struct value field = value_text(token_text(parser));
    advance(parser);
    if (sees(parser, "("))
        return refuse(parser, at, "values have no methods",
                      "use a function, such as split(text, ','), join(list, ',') or matches(text, '^a')");
    return index_of(parser, subject, tree_constant(parser->arena, field, at));
}

static const struct expr *parse_subscript(struct expr_parser *parser, const struct expr *subject)
{
    struct position at = here(parser);
    const struct expr *absent = expr_constant(parser->arena, value_null());
    const struct expr *parts[] = {subject, absent, absent, absent};
    size_t count = 1;
    do {
        if (!sees(parser, ":") && (count == 1 || !sees(parser, "]")))
            parts[count] = nested(parser, parse_expression);
    } while (++count < COUNT_OF(parts) && take(parser, ":"));
    expect(parser, "]");
    return count == 2 ? index_of(parser, subject, parts[1])
                      : tree_new(parser->arena, EXPR_SLICE, at, parts, COUNT_OF(parts));
}

static const struct expr *parse_postfix(struct expr_parser *parser)
{
    const struct expr *expr = parse_atom(parser);
    for (int steps = parser->nesting; sees(parser, ".") || sees(parser, "["); steps++) {
        if (steps == EXPR_MOST_NESTING)
            return too_deep(parser);
        bool is_field = sees(parser, ".");
        advance(parser);
        expr = is_field ? parse_field(parser, expr) : parse_subscript(parser, expr);
    }
    return expr;
}

static const struct expr *operate(struct expr_parser *parser, enum expr_kind kind, struct operation operation,
                                  const struct expr *const *parts, size_t count)
{
    struct expr *expr = tree_new(parser->arena, kind, operation.at, parts, count);
    expr->operations = arena_copy(parser->arena, &operation, sizeof operation);
    return expr;
}

static const struct expr *parse_power(struct expr_parser *parser)
{
    const struct expr *base = parse_postfix(parser);
    if (!sees(parser, "**"))
        return base;
    struct operation power = {OP_POWER, here(parser)};
    advance(parser);
    return operate(parser, EXPR_ARITHMETIC, power, (const struct expr *[]){base, nested(parser, parse_unary)}, 2);
}

static const struct expr *parse_unary(struct expr_parser *parser)
{
    if (!sees(parser, "-") && !sees(parser, "+"))
        return parse_power(parser);
    struct operation sign = {sees(parser, "-") ? OP_SUBTRACT : OP_ADD, here(parser)};
    advance(parser);
    const struct expr *operand = nested(parser, parse_unary);
    struct value number = operand->kind == EXPR_CONSTANT ? operand->value : value_null();
    if (sign.kind == OP_ADD || number.kind != VALUE_FLOAT || !number.text || *number.text == '-')
        return operate(parser, EXPR_UNARY, sign, &operand, 1);
    /* A negative literal keeps its spelling too. */
    number.number = -number.number;
    number.text = arena_printf(parser->arena, "-%s", number.text);
    return tree_constant(parser->arena, number, sign.at);
}

/* `is` is for null only, where it is the same as ==. */
static void take_identity(struct expr_parser *parser, struct operation *operation)
{
    operation->kind = take(parser, "not") ? OP_UNEQUAL : OP_EQUAL;
    if (!sees(parser, "null") && !sees(parser, "None"))
        refuse(parser, operation->at, "'is' only compares with null", "write == or !=");
}

static bool take_operator(struct expr_parser *parser, enum operator_kind first, enum operator_kind last,
                          struct operation *operation)
{
    for (enum operator_kind kind = first; kind <= last; kind++) {
        bool identity = kind == OP_EQUAL && sees(parser, "is");
        if (!identity && !sees(parser, kind == OP_NOT_IN ? "not" : operator_symbol(kind)))
            continue;
        *operation = (struct operation){kind, here(parser)};
        advance(parser);
        if (kind == OP_NOT_IN)
            expect(parser, "in");
        if (identity)
            take_identity(parser, operation);
        return true;
    }
    return false;
}

/* A chain of any length is one node, so that it takes no stack. */
static const struct expr *parse_chain(struct expr_parser *parser, enum operator_kind first, enum operator_kind last,
                                      parse_function *parse_operand)
{
    const struct expr *operand = parse_operand(parser);
    struct exprs parts = {0};
    VEC(struct operation) operations = {0};
    for (struct operation operation; take_operator(parser, first, last, &operation); operand = parse_operand(parser)) {
        VEC_ADD(parser->arena, &parts, operand);
        VEC_ADD(parser->arena, &operations, operation);
    }
    if (!parts.len)
        return operand;
    VEC_ADD(parser->arena, &parts, operand);
    enum expr_kind kind = first == OP_EQUAL ? EXPR_COMPARISON : EXPR_ARITHMETIC;
    struct expr *chain = tree_new(parser->arena, kind, parts.items[0]->at, parts.items, parts.len);
    chain->operations = operations.items;
    return chain;
}

static const struct expr *parse_product(struct expr_parser *parser)
{
    return parse_chain(parser, OP_MULTIPLY, OP_MODULO, parse_unary);
}

static const struct expr *parse_sum(struct expr_parser *parser)
{
    return parse_chain(parser, OP_ADD, OP_SUBTRACT, parse_product);
}

static const struct expr *parse_not(struct expr_parser *parser)
{
    if (!take(parser, "not"))
        return parse_chain(parser, OP_EQUAL, OP_NOT_IN, parse_sum);
    const struct expr *operand = nested(parser, parse_not);
    return tree_new(parser->arena, EXPR_NOT, operand->at, &operand, 1);
}

static const struct expr *parse_logic(struct expr_parser *parser, enum expr_kind kind, parse_function *parse_operand)
{
    const char *word = kind == EXPR_AND ? "and" : "or";
    const struct expr *first = parse_operand(parser);
    if (!sees(parser, word))
        return first;
    struct exprs parts = {0};
    VEC_ADD(parser->arena, &parts, first);
    while (take(parser, word))
        VEC_ADD(parser->arena, &parts, parse_operand(parser));
    return tree_new(parser->arena, kind, first->at, parts.items, parts.len);
}

static const struct expr *parse_and(struct expr_parser *parser)
{
    return parse_logic(parser, EXPR_AND, parse_not);
}

static const struct expr *parse_or(struct expr_parser *parser)
{
    return parse_logic(parser, EXPR_OR, parse_and);
}

static const struct expr *parse_expression(struct expr_parser *parser)
{
    const struct expr *parts[3] = {[1] = parse_or(parser)};
    if (!take(parser, "if"))
        return parts[1];
    parts[0] = parse_or(parser);
    expect(parser, "else");
    parts[2] = nested(parser, parse_expression);
    return tree_new(parser->arena, EXPR_CHOICE, parts[1]->at, parts, COUNT_OF(parts));
}

static struct expr_parser start_at(const struct scalar *scalar, size_t offset)
{
    struct expr_parser parser = {.scalar = scalar, .arena = scalar->arena, .token.end = offset};
    advance(&parser);
    return parser;
}

bool parser_at_substitution(const struct scalar *scalar, size_t offset)
{
    const char *text = scalar->text + offset;
    return text[0] == '$' && (text[1] == '{' || lexer_name_length(text + 1));
}

/* The text after the closing brace is not cut into tokens. */
static const struct expr *parse_braces(const struct scalar *scalar, size_t *offset, struct position at)
{
    struct expr_parser parser = start_at(scalar, *offset + 2);
    const struct expr *inner = parse_expression(&parser);
    if (parser.token.kind == TOKEN_END)
        refuse(&parser, at, "this '${' is never closed with '}'", "a dollar sign is written $$");
    else if (!sees(&parser, "}"))
        unexpected(&parser, "an operator or '}'");
    *offset = parser.token.end;
    return parser.failed ? NULL : inner;
}

const struct expr *parser_substitution(const struct scalar *scalar, size_t *offset)
{
    size_t start = *offset, len = lexer_name_length(scalar->text + start + 1);
    struct position at = scalar_position(scalar, start);
    const struct expr *inner;
    if (len) {
        const char *name = arena_strndup(scalar->arena, scalar->text + start + 1, len);
        inner = name_of(scalar->arena, (struct name_use){name, NULL, at});
        *offset += 1 + len;
    } else if (!(inner = parse_braces(scalar, offset, at))) {
        return NULL;
    }
    struct expr *substitution = tree_new(scalar->arena, EXPR_SUBSTITUTION, at, &inner, 1);
    substitution->written = arena_strndup(scalar->arena, scalar->text + start, *offset - start);
    return substitution;
}

const struct expr *parser_condition(const struct scalar *scalar)
{
    struct expr_parser parser = start_at(scalar, 0);
    const struct expr *inner = parse_expression(&parser);
    if (parser.token.kind != TOKEN_END)
        unexpected(&parser, "an operator");
    if (parser.failed)
        return NULL;
    struct expr *condition = tree_new(scalar->arena, EXPR_CONDITION, scalar->node->at, &inner, 1);
    condition->written = scalar->text;
    return condition;
}
