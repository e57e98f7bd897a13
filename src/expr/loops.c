#include "expr/loops.h"

#include "expr/access.h"

/* What a clause keeps from one round to the next. */
struct clause_state {
    struct local *locals;
    struct value items; /* null until first evaluated */
};

struct loops {
    struct eval *eval;
    const struct expr *expr;
    struct clause_state *states;
    struct values made;
    struct weight weight;
    uint64_t rounds; /* of the innermost loop in all, or 0 if that is unknown */
};

/* `rounds` is how often this clause is sure to be reached, or 0 if that is unknown. */
static bool run_from(struct loops *loops, size_t index, uint64_t rounds);

static bool bind_names(struct loops *loops, size_t index)
{
    struct eval *eval = loops->eval;
    const struct strings *names = &loops->expr->parts[index]->names;
    struct clause_state *state = &loops->states[index];
    if (!state->locals)
        state->locals = ARENA_ARRAY(eval->arena, struct local, names->len);
    for (size_t i = 0; i < names->len; i++) {
        state->locals[i] = (struct local){.name = names->items[i], .outer = eval->locals};
        eval->locals = &state->locals[i];
    }
    return budget_steps(eval, names->len) && budget_bytes(eval, 0);
}

static bool assign(struct eval *eval, struct local *locals, size_t count, struct value item)
{
    if (count == 1) {
        locals->value = item;
        return true;
    }
    if (!access_items(eval, "'for' with several names", item, &item))
        return false;
    if (item.len != count)
        return FAIL(eval->error, "'for' has %zu names, but an item has %u values", count, item.len);
    for (size_t i = 0; i < count; i++)
        locals[i].value = item.items[i];
    return true;
}

static bool run_for(struct loops *loops, size_t index, uint64_t rounds)
{
    struct eval *eval = loops->eval;
    const struct expr *clause = loops->expr->parts[index];
    struct clause_state *state = &loops->states[index];
    if ((!clause->fixed || state->items.kind == VALUE_NULL) &&
        (!eval_part(eval, clause->parts[0], &state->items) ||
         !access_items(eval, "'for'", state->items, &state->items)))
        return false;
    rounds = clause->fixed ? rounds * state->items.len : 0;
    if (rounds > VALUE_MOST_ITEMS)
        return FAIL_AT(eval->error, clause->at, "too many combinations: the limit is 10 million");
    loops->rounds = rounds;
    bool each_yields = index + 2 == loops->expr->count;
    if ((each_yields && loops->made.cap == 0 && !budget_reserve(eval, &loops->made, rounds)) ||
        !bind_names(loops, index) || !budget_steps(eval, state->items.len))
        return false;
    for (size_t i = 0; i < state->items.len; i++)
        if (!assign(eval, state->locals, clause->names.len, state->items.items[i]) ||
            !run_from(loops, index + 1, rounds))
            return false;
    return true;
}

static bool run_let(struct loops *loops, size_t index)
{
    const struct expr *clause = loops->expr->parts[index];
    if (!bind_names(loops, index))
        return false;
    for (size_t i = 0; i < clause->count; i++) {
        loops->states[index].locals[i].pending = clause->parts[i];
        loops->states[index].locals[i].siblings = loops->eval->locals;
    }
    return run_from(loops, index + 1, 0);
}

static bool run_yield(struct loops *loops, const struct expr *yield)
{
    /* A long list grows to its greatest length at once: each doubling leaves its old items in the arena. */
    enum { LONG_LIST = 64 * 1024 };
    size_t len = loops->made.len;
    uint64_t more = len >= LONG_LIST && len == loops->made.cap && loops->rounds > len ? loops->rounds - len : 1;
    struct value item;
    if (!eval_part(loops->eval, yield, &item) || !budget_weigh(loops->eval, item, 1, &loops->weight) ||
        !budget_reserve(loops->eval, &loops->made, more))
        return false;
    loops->made.items[loops->made.len++] = item;
    return true;
}

static bool run_from(struct loops *loops, size_t index, uint64_t rounds)
{
    struct eval *eval = loops->eval;
    const struct expr *clause = loops->expr->parts[index];
    if (index + 1 == loops->expr->count)
        return run_yield(loops, clause);
    struct local *outer = eval->locals;
    struct value holds;
    bool ok;
    eval->depth++;
    if (clause->kind == EXPR_FOR)
        ok = run_for(loops, index, rounds);
    else if (clause->kind == EXPR_LET)
        ok = run_let(loops, index);
    else
        ok = eval_part(eval, clause->parts[0], &holds) && (!value_is_true(holds) || run_from(loops, index + 1, 0));
    eval->depth--;
    eval->locals = outer;
    return ok;
}

bool loops_eval(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct loops loops = {eval, expr, .states = ARENA_ARRAY(eval->arena, struct clause_state, expr->count)};
    if (!budget_bytes(eval, 0) || !run_from(&loops, 0, 1))
        return false;
    *out = value_list(loops.made.items, loops.made.len);
    return true;
}
