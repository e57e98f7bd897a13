#include "expr/compile.h"

#include "base/order.h"
#include "base/text.h"
#include "expr/lexer.h"
#include "expr/parser.h"
#include "expr/template.h"

#include <ctype.h>

enum { MOST_LETS = 1000 };

const struct key_doc compile_if_keys[] = {
    {"if", "the condition"},
    {"then", "the value if it holds"},
    {"else", "the value if it does not; default null"},
    {NULL, NULL},
};

const struct key_doc compile_for_keys[] = {
    {"for", "names and their values, written like axes"},
    {"let", "further names, in any order"},
    {"where", "the condition for a round to count"},
    {"yield", "the item that each round gives"},
    {NULL, NULL},
};

static bool has_keys(const struct node *node, const char *first, const char *second)
{
    return node->value.kind == VALUE_MAP && node_entry(node, first) && node_entry(node, second);
}

bool compile_is_if_form(const struct node *node)
{
    return has_keys(node, "if", "then");
}

static const struct expr *form_of(struct arena *arena, const struct expr *inner)
{
    return tree_new(arena, EXPR_FORM, inner->at, &inner, 1);
}

const struct expr *compile_if_form(struct arena *arena, const struct node *node, compile_function *compile,
                                   struct error *error)
{
    const struct node *otherwise = node_get(node, "else");
    const struct expr *parts[3];
    if (!node_check_keys(node, compile_if_keys, "the 'if' form", error) ||
        !(parts[0] = expr_compile_condition(arena, node_entry(node, "if")->node, error)) ||
        !(parts[1] = compile(arena, node_entry(node, "then")->node, error)) ||
        !(parts[2] = otherwise ? compile(arena, otherwise, error) : tree_constant(arena, value_null(), node->at)))
        return NULL;
    return form_of(arena, tree_new(arena, EXPR_CHOICE, node->at, parts, COUNT_OF(parts)));
}

bool compile_parts(struct arena *arena, const struct node *node, struct exprs *parts, struct error *error)
{
    for (size_t i = 0; i < node->value.len; i++) {
        const struct expr *part =
            expr_compile(arena, node->value.kind == VALUE_LIST ? node->items[i] : node->entries[i].node, error);
        if (!part)
            return false;
        VEC_ADD(arena, parts, part);
    }
    return true;
}

static struct strings keys_of(struct arena *arena, const struct node *map)
{
    struct strings names = {0};
    for (size_t i = 0; i < map->value.len; i++)
        VEC_ADD(arena, &names, map->entries[i].name);
    return names;
}

static bool check_names(const struct node *map, const char *what, size_t most, struct error *error)
{
    if (!node_expect(map, VALUE_MAP, what, error))
        return false;
    if (map->value.len > most)
        return FAIL_AT(error, map->at, "%s has more than %zu names", what, most);
    for (size_t i = 0; i < map->value.len; i++) {
        const char *name = map->entries[i].name;
        if (!*name || name[lexer_name_length(name)])
            return FAIL_AT(error, map->entries[i].at,
                           "'%.60s' cannot be a name: use letters, digits and '_', and start with a letter", name);
    }
    return true;
}

static bool add_loops(struct arena *arena, const struct node *map, struct exprs *clauses, struct error *error)
{
    if (!check_names(map, "'for'", EXPR_MOST_NESTING, error))
        return false;
    for (size_t i = 0; i < map->value.len; i++) {
        const struct expr *series = expr_compile_series(arena, map->entries[i].node, error);
        if (!series)
            return false;
        struct expr *loop = tree_new(arena, EXPR_FOR, map->entries[i].at, &series, 1);
        VEC_ADD(arena, &loop->names, map->entries[i].name);
        VEC_ADD(arena, clauses, loop);
    }
    return true;
}

static bool check_no_cycle(struct arena *arena, const struct expr *let, struct error *error)
{
    struct order_node *nodes = ARENA_ARRAY(arena, struct order_node, let->count);
    for (size_t i = 0; i < let->names.len; i++) {
        struct name_uses uses = {0};
        nodes[i].name = let->names.items[i];
        expr_names(let->parts[i], arena, &uses);
        VEC_EACH (use, &uses)
            for (uint32_t other = 0; other < let->count; other++)
                if (text_equal(let->names.items[other], use->name))
                    VEC_ADD(arena, &nodes[i].edges, {other, use->at});
    }
    struct cycle cycle;
    return order_nodes(arena, nodes, let->count, &(struct ids){0}, &cycle) ||
           FAIL_AT(error, cycle.at, "a cycle in 'let': '%s' uses '%s', which depends on it", cycle.last, cycle.first);
}

static bool add_lets(struct arena *arena, const struct node *map, const struct node *loops, struct exprs *clauses,
                     struct error *error)
{
    struct exprs parts = {0};
    if (!check_names(map, "'let'", MOST_LETS, error) || !compile_parts(arena, map, &parts, error))
        return false;
    struct expr *let = tree_new(arena, EXPR_LET, map->at, parts.items, parts.len);
    let->names = keys_of(arena, map);
    for (size_t i = 0; i < parts.len; i++)
        if (node_entry(loops, map->entries[i].name))
            return FAIL_AT(error, map->entries[i].at, "'%s' is a name of both 'for' and 'let'", map->entries[i].name);
    VEC_ADD(arena, clauses, let);
    return check_no_cycle(arena, let, error);
}

static bool add_filter(struct arena *arena, const struct node *where, struct exprs *clauses, struct error *error)
{
    const struct expr *condition = expr_compile_condition(arena, where, error);
    if (condition)
        VEC_ADD(arena, clauses, tree_new(arena, EXPR_FILTER, where->at, &condition, 1));
    return condition != NULL;
}

static const struct expr *compile_for_form(struct arena *arena, const struct node *node, struct error *error)
{
    const struct node *loops = node_entry(node, "for")->node;
    const struct node *lets = node_get(node, "let"), *where = node_get(node, "where");
    struct exprs clauses = {0};
    if (!node_check_keys(node, compile_for_keys, "the 'for' form", error) ||
        !add_loops(arena, loops, &clauses, error) || (lets && !add_lets(arena, lets, loops, &clauses, error)) ||
        (where && !add_filter(arena, where, &clauses, error)))
        return NULL;
    const struct expr *yield = expr_compile(arena, node_entry(node, "yield")->node, error);
    return yield ? form_of(arena, tree_loops(arena, node->at, clauses, yield)) : NULL;
}

static struct value fold(struct arena *arena, const struct node *node, const struct exprs *parts)
{
    if (node->value.kind == VALUE_LIST) {
        struct value *items = ARENA_ARRAY(arena, struct value, parts->len);
        for (size_t i = 0; i < parts->len; i++)
            items[i] = parts->items[i]->value;
        return value_list(items, parts->len);
    }
    struct field *fields = ARENA_ARRAY(arena, struct field, parts->len);
    for (size_t i = 0; i < parts->len; i++)
        fields[i] = (struct field){node->entries[i].name, parts->items[i]->value};
    return value_map(fields, parts->len);
}

static const struct expr *compile_collection(struct arena *arena, const struct node *node, struct error *error)
{
    struct exprs parts = {0};
    if (!compile_parts(arena, node, &parts, error))
        return NULL;
    if (tree_all_constant(parts.items, parts.len))
        return tree_constant(arena, fold(arena, node, &parts), node->at);
    bool is_list = node->value.kind == VALUE_LIST;
    struct expr *expr = tree_new(arena, is_list ? EXPR_LIST : EXPR_MAP, node->at, parts.items, parts.len);
    if (!is_list)
        expr->names = keys_of(arena, node);
    return expr;
}

const struct expr *expr_compile(struct arena *arena, const struct node *node, struct error *error)
{
    if (compile_is_if_form(node))
        return compile_if_form(arena, node, expr_compile, error);
    if (has_keys(node, "for", "yield"))
        return compile_for_form(arena, node, error);
    if (node->value.kind == VALUE_LIST || node->value.kind == VALUE_MAP)
        return compile_collection(arena, node, error);
    if (node->value.kind != VALUE_TEXT)
        return tree_constant(arena, node->value, node->at);
    struct scalar scalar = scalar_of(arena, node, error);
    return template_compile(&scalar);
}

/* A shell's habit, as in '$family' == 'mlp', would give a condition that is the same for every job. */
static bool check_no_quoted_name(const struct expr *expr, struct error *error)
{
    for (size_t i = 0; i < expr->count; i++) {
        const struct expr *part = expr->parts[i];
        bool is_text = expr->kind == EXPR_COMPARISON && part->kind == EXPR_CONSTANT && part->value.kind == VALUE_TEXT;
        const char *text = is_text ? part->value.text : "";
        if (text[0] == '$' && (text[1] == '{' || isalpha((unsigned char)text[1]))) {
            error_at(error, part->at, "nothing is substituted inside an expression's quotes");
            error_hint(error, "write the name bare, with no quotes; if you mean this very text, write '$' + '%.60s'",
                       text + 1);
            return false;
        }
        if (!check_no_quoted_name(part, error))
            return false;
    }
    return true;
}

const struct expr *expr_compile_condition(struct arena *arena, const struct node *node, struct error *error)
{
    enum value_kind kind = node->value.kind;
    if (kind == VALUE_TEXT) {
        struct scalar scalar = scalar_of(arena, node, error);
        const struct expr *condition = parser_condition(&scalar);
        return condition && check_no_quoted_name(condition, error) ? condition : NULL;
    }
    if (kind == VALUE_BOOL || value_is_number(node->value) || compile_is_if_form(node))
        return kind == VALUE_MAP ? compile_if_form(arena, node, expr_compile_condition, error)
                                 : tree_constant(arena, node->value, node->at);
    error_at(error, node->at, "expected an expression, not %s", value_kind_name(kind));
    if (kind != VALUE_NULL)
        error_hint(error, "join conditions with 'and', and put an expression that starts with a bracket in quotes");
    return NULL;
}
