#include "expr/eval.h"

#include "base/text.h"
#include "expr/access.h"
#include "expr/arithmetic.h"
#include "expr/compare.h"
#include "expr/functions.h"
#include "expr/template.h"

/* Only a long chain of `let` names can come near this. */
enum { MOST_DEPTH = 1024 };

bool eval_wrong_kind(struct eval *eval, const char *what, const char *wanted, struct value value)
{
    error_set(eval->error, "%s needs %s, not %s", what, wanted, value_kind_name(value.kind));
    if (value.kind == VALUE_NULL)
        eval->error->kind = ERROR_NULL;
    return false;
}

bool eval_scalar_text(struct eval *eval, struct value value, struct value *text)
{
    if (value.kind == VALUE_TEXT)
        *text = value;
    else if (value.kind == VALUE_BOOL || value_is_number(value))
        *text = value_text(value_string(eval->arena, value));
    else
        return false;
    /* Printing a computed number is slow. The next step notices if that was too much. */
    eval->steps += value.kind == VALUE_FLOAT && !value.text ? STEPS_TO_PRINT : 0;
    return true;
}

bool eval_join(struct eval *eval, const struct value *texts, size_t count, struct value separator, struct value *out)
{
    uint64_t len = count ? (uint64_t)(count - 1) * separator.len : 0;
    for (size_t i = 0; i < count; i++)
        len += texts[i].len;
    char *text;
    if (!budget_text(eval, len, &text))
        return false;
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        if (i && separator.len)
            end = mempcpy(end, separator.text, separator.len);
        end = mempcpy(end, texts[i].text, texts[i].len);
    }
    *out = value_textn(text, len);
    return true;
}

static bool eval_local(struct eval *eval, struct local *local)
{
    struct local *locals = eval->locals;
    eval->locals = local->siblings;
    bool ok = eval_part(eval, local->pending, &local->value);
    eval->locals = locals;
    local->pending = NULL;
    return ok;
}

static bool eval_name(struct eval *eval, const struct name_use *use, struct value *out)
{
    struct local *local = eval->locals;
    size_t passed = 0;
    for (; local && !text_equal(local->name, use->name); local = local->outer)
        passed++;
    eval->steps += passed / 4;
    if (!local)
        return eval->scope->lookup(eval->scope, use, eval->arena, out, eval->error) && budget_bytes(eval, 0);
    if (local->pending && !eval_local(eval, local))
        return false;
    eval->steps += use->field ? local->value.len / 4 : 0;
    return scope_finish_lookup(use, local->value, out, eval->error);
}

static bool eval_list(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct value *items;
    struct weight weight = {0};
    if (!budget_list(eval, expr->count, &items))
        return false;
    for (size_t i = 0; i < expr->count; i++)
        if (!eval_part(eval, expr->parts[i], &items[i]) || !budget_weigh(eval, items[i], 1, &weight))
            return false;
    *out = value_list(items, expr->count);
    return true;
}

static bool eval_map(struct eval *eval, const struct expr *expr, struct value *out)
{
    if (!budget_bytes(eval, expr->count * sizeof(struct field)))
        return false;
    struct field *fields = ARENA_ARRAY(eval->arena, struct field, expr->count);
    struct weight weight = {0};
    for (size_t i = 0; i < expr->count; i++) {
        fields[i].name = expr->names.items[i];
        if (!eval_part(eval, expr->parts[i], &fields[i].value) || !budget_weigh(eval, fields[i].value, 1, &weight))
            return false;
    }
    *out = value_map(fields, expr->count);
    return true;
}

static bool eval_arithmetic(struct eval *eval, const struct expr *expr, struct value *out)
{
    if (!eval_part(eval, expr->parts[0], out))
        return false;
    for (size_t i = 1; i < expr->count; i++) {
        const struct operation *operation = &expr->operations[i - 1];
        struct value right;
        if (!eval_part(eval, expr->parts[i], &right) || !arithmetic_apply(eval, operation->kind, *out, right, out))
            return FAIL_LOCATED(eval->error, operation->at);
    }
    return true;
}

static bool eval_comparison(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct value left, right;
    bool holds = true;
    if (!eval_part(eval, expr->parts[0], &left))
        return false;
    for (size_t i = 1; holds && i < expr->count; i++, left = right) {
        const struct operation *operation = &expr->operations[i - 1];
        if (!eval_part(eval, expr->parts[i], &right) || !compare_values(eval, operation->kind, left, right, &holds))
            return FAIL_LOCATED(eval->error, operation->at);
    }
    *out = value_bool(holds);
    return true;
}

static bool eval_logic(struct eval *eval, const struct expr *expr, struct value *out)
{
    for (size_t i = 0; i < expr->count; i++) {
        if (!eval_part(eval, expr->parts[i], out))
            return false;
        if (value_is_true(*out) == (expr->kind == EXPR_OR))
            break;
    }
    return true;
}

/* For the kinds that need the values of all their parts first. */
static bool eval_application(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct value few[4] = {0}, *values = few;
    if (expr->count > COUNT_OF(few) && !budget_list(eval, expr->count, &values))
        return false;
    for (size_t i = 0; i < expr->count; i++)
        if (!eval_part(eval, expr->parts[i], &values[i]))
            return false;
    switch (expr->kind) {
    case EXPR_UNARY:
        return arithmetic_sign(eval, expr->operations->kind, values[0], out);
    case EXPR_INDEX:
        return access_index(eval, values[0], values[1], out);
    case EXPR_SLICE:
        return access_slice(eval, values[0], values + 1, out);
    case EXPR_CALL:
        return expr->call.function->apply(&(struct call_arguments){eval, &expr->call, values, expr->count}, out);
    default:
        *out = value_bool(!value_is_true(values[0]));
        return true;
    }
}

/* What a clause of a comprehension or a `for` form keeps from one round to the next. */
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

static bool eval_loops(struct eval *eval, const struct expr *expr, struct value *out)
{
    struct loops loops = {eval, expr, .states = ARENA_ARRAY(eval->arena, struct clause_state, expr->count)};
    if (!budget_bytes(eval, 0) || !run_from(&loops, 0, 1))
        return false;
    *out = value_list(loops.made.items, loops.made.len);
    return true;
}

static bool eval_kind(struct eval *eval, const struct expr *expr, struct value *out)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        *out = expr->value;
        return true;
    case EXPR_NAME:
        return eval_name(eval, &expr->use, out);
    case EXPR_SUBSTITUTION:
    case EXPR_FORM:
        if (eval->scope->substitute)
            return eval->scope->substitute(eval->scope, expr, eval->arena, out, eval->error) && budget_bytes(eval, 0);
        return eval_part(eval, expr->parts[0], out);
    case EXPR_CONDITION:
        return eval_part(eval, expr->parts[0], out);
    case EXPR_LIST:
        return eval_list(eval, expr, out);
    case EXPR_MAP:
        return eval_map(eval, expr, out);
    case EXPR_ARITHMETIC:
        return eval_arithmetic(eval, expr, out);
    case EXPR_COMPARISON:
        return eval_comparison(eval, expr, out);
    case EXPR_AND:
    case EXPR_OR:
        return eval_logic(eval, expr, out);
    case EXPR_CHOICE:
        return eval_part(eval, expr->parts[0], out) && eval_part(eval, expr->parts[value_is_true(*out) ? 1 : 2], out);
    case EXPR_LOOPS:
        return eval_loops(eval, expr, out);
    case EXPR_TEMPLATE:
        return template_eval(eval, expr, out);
    case EXPR_SERIES:
    case EXPR_SERIES_ITEMS:
        return series_eval(eval, expr, out);
    case EXPR_WORDS:
        return words_eval(eval, expr, out);
    case EXPR_SCRIPT:
        return script_eval(eval, expr, out);
    default:
        return eval_application(eval, expr, out);
    }
}

bool eval_part(struct eval *eval, const struct expr *expr, struct value *out)
{
    if (eval->depth >= MOST_DEPTH)
        return FAIL_AT(eval->error, expr->at, "the expression, with the names that it uses, is nested too deep");
    eval->depth++;
    bool ok = budget_steps(eval, 1) && eval_kind(eval, expr, out);
    eval->depth--;
    return ok || FAIL_LOCATED(eval->error, expr->at);
}

bool expr_eval(const struct expr *expr, struct scope *scope, struct arena *arena, struct value *out,
               struct error *error)
{
    struct eval eval = {.scope = scope, .arena = arena, .error = error, .held_before = arena->held};
    struct value value;
    if (!eval_part(&eval, expr, &value))
        return false;
    *out = value;
    return true;
}
