#include "expr/tree.h"

/* Finding a position takes time in proportion to its offset. */
enum { MOST_LOCATED_OFFSET = 32 * 1024 };

struct scalar scalar_of(struct arena *arena, const struct node *node, struct error *error)
{
    return (struct scalar){arena, error, node, node->value.text, node->value.len};
}

struct position scalar_position(const struct scalar *scalar, size_t offset)
{
    return offset > MOST_LOCATED_OFFSET ? scalar->node->at : node_position_in(scalar->node, offset);
}

struct expr *tree_new(struct arena *arena, enum expr_kind kind, struct position at, const struct expr *const *parts,
                      size_t count)
{
    struct expr *expr = ARENA_NEW(arena, struct expr);
    expr->kind = kind;
    expr->at = at;
    expr->parts = arena_copy(arena, parts, count * sizeof *parts);
    expr->count = count;
    return expr;
}

const struct expr *tree_constant(struct arena *arena, struct value value, struct position at)
{
    struct expr *expr = tree_new(arena, EXPR_CONSTANT, at, NULL, 0);
    expr->value = value;
    return expr;
}

static bool uses_any(const struct expr *expr, const struct strings *names)
{
    struct arena scratch = {0};
    struct name_uses uses = {0};
    bool found = false;
    expr_names(expr, &scratch, &uses);
    VEC_EACH (use, &uses)
        found = found || strings_contain(names, use->name);
    arena_release(&scratch);
    return found;
}

const struct expr *tree_loops(struct arena *arena, struct position at, struct exprs clauses, const struct expr *yield)
{
    struct strings bound = {0};
    VEC_EACH (clause, &clauses) {
        if ((*clause)->kind != EXPR_FOR)
            continue;
        struct expr *loop = arena_copy(arena, *clause, sizeof *loop);
        loop->fixed = bound.len == 0 || !uses_any(loop->parts[0], &bound);
        *clause = loop;
        VEC_EACH (name, &loop->names)
            VEC_ADD(arena, &bound, *name);
    }
    VEC_ADD(arena, &clauses, yield);
    return tree_new(arena, EXPR_LOOPS, at, clauses.items, clauses.len);
}

bool tree_all_constant(const struct expr *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (parts[i]->kind != EXPR_CONSTANT)
            return false;
    return true;
}

const char *operator_symbol(enum operator_kind kind)
{
    static const char *const symbols[] = {
        "+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", "<=", ">", ">=", "in", "not in"};
    return symbols[kind];
}

const struct expr *expr_constant(struct arena *arena, struct value value)
{
    return tree_constant(arena, value, (struct position){0});
}

struct position expr_position(const struct expr *expr)
{
    return expr->at;
}
